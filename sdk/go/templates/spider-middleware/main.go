// Counts the requests and items that the spider puts out. Remove some from the output to drop them.
package main

import "crawlbox"

func processSpiderOutput(origin *crawlbox.Request, page *crawlbox.Response, output *crawlbox.Output) error {
	crawlbox.Count("{{name}}/requests", len(output.Requests))
	crawlbox.Count("{{name}}/items", len(output.Items))
	return nil
}

func init() {
	crawlbox.Register(crawlbox.Plugin{Stateless: true, ProcessSpiderOutput: processSpiderOutput})
}

// The host calls the hooks and never this.
func main() {}
