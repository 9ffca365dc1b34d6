// Sets a header on every request.
package main

import "crawlbox"

func processRequest(request *crawlbox.Request) (crawlbox.Verdict, error) {
	return crawlbox.Proceed, request.SetHeader("X-Plugin", "{{name}}")
}

func init() {
	crawlbox.Register(crawlbox.Plugin{Stateless: true, ProcessRequest: processRequest})
}

// The host calls the hooks and never this.
func main() {}
