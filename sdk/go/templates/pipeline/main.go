// Adds a field to every item. Return a reason to drop one.
package main

import "crawlbox"

func processItem(item *crawlbox.Item) (dropReason string, err error) {
	return "", item.Set("pipeline", "{{name}}")
}

func init() {
	crawlbox.Register(crawlbox.Plugin{Stateless: true, ProcessItem: processItem})
}

// The host calls the hooks and never this.
func main() {}
