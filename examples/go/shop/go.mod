module example.com/shop

go 1.24

require crawlbox v0.0.0

replace crawlbox => ../../../sdk/go
