// Walks a shop's listing pages and emits each product.
package main

import "crawlbox"

type item struct {
	URL   string  `json:"url"`
	Title *string `json:"title"`
	Price *string `json:"price"`
	SKU   *string `json:"sku"`
}

func listing(page *crawlbox.Response) error {
	if err := page.FollowLinks(crawlbox.LinksAt("nav, .pager"), ""); err != nil {
		return err
	}
	return page.FollowLinks(crawlbox.LinksAt(".card"), "product")
}

func product(page *crawlbox.Response) error {
	return crawlbox.Emit(item{
		URL:   page.URL(),
		Title: page.CSS("h1").First(),
		Price: page.CSS(".price").First(),
		SKU:   page.CSS(".sku").First(),
	})
}

func init() {
	crawlbox.Register(crawlbox.Plugin{
		Stateless: true,
		Parse:     listing,
		Callbacks: map[string]func(*crawlbox.Response) error{"product": product},
	})
}

// The host calls the hooks and never this.
func main() {}
