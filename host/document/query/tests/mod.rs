mod against_parsel;
mod limits;
mod syntax;
