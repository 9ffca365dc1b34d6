// Emits each page's title and follows its link to the next page.
package main

import "crawlbox"

type item struct {
	URL   string  `json:"url"`
	Title *string `json:"title"`
}

func parse(page *crawlbox.Response) error {
	if err := crawlbox.Emit(item{page.URL(), page.CSS("title").First()}); err != nil {
		return err
	}
	return page.FollowLinks(crawlbox.LinksAt("a[rel=next], a.next, .next a"), "")
}

func init() {
	crawlbox.Register(crawlbox.Plugin{Stateless: true, Parse: parse})
}

// The host calls the hooks and never this.
func main() {}
