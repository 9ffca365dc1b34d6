mod against_html5ever;
mod reference;
