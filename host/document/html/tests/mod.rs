mod against_html5ever;
mod against_lxml;
mod reference;
mod scan;
mod search;
