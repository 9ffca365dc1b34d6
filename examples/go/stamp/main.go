// Marks and counts every request, and keeps the crawl out of /private.
package main

import (
	"strings"

	"crawlbox"
)

func processRequest(request *crawlbox.Request) (crawlbox.Verdict, error) {
	crawlbox.Count("stamp/requests", 1)
	if strings.HasPrefix(request.Path(), "/private") {
		return crawlbox.Discard("private"), nil
	}
	return crawlbox.Proceed, request.SetHeader("X-Plugin", "stamp")
}

func init() {
	crawlbox.Register(crawlbox.Plugin{Stateless: true, ProcessRequest: processRequest})
}

// The host calls the hooks and never this.
func main() {}
