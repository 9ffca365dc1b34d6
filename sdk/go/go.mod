module crawlbox

go 1.24
