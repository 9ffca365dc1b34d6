//go:build wasip1

// Package crawlbox is for writing crawlbox spiders, middlewares and pipelines in Go.
//
// A plugin calls [Register] from an init function, since main never runs. A [Request], [Response], [Failure]
// or [Selection] lives in the host, and only until the hook returns. Keep its values, never the thing itself.
// An error or a panic in a hook fails the request in hand.
package crawlbox

import (
	"runtime/debug"
	"sync"
)

// Plugin lists a plugin's hooks. The ones that are set decide its roles, and it may fill several.
type Plugin struct {
	// Version is shown by `crawlbox plugins`.
	Version string
	// WantedGrants are the grants that the plugin would use.
	WantedGrants []string
	// Stateless promises that no hook depends on what an earlier one left in memory. Each thread then gets
	// an instance.
	Stateless bool
	// Order is the default place of a middleware or pipeline in its chain. Zero stands for 543.
	Order int
	// Config points to a struct that is filled from the plugin's table and the spider's -a arguments.
	Config any
	// Open checks the config and gets ready. An error stops the start.
	Open func() error
	// Close is called when the crawl ends or the plugin is replaced.
	Close func(reason string) error

	// Domains keeps a spider to these domains and their subdomains.
	Domains []string
	// Settings are a spider's own, by dotted name or by Scrapy's. The operator's win.
	Settings map[string]any
	// Start schedules the start requests, or the next few hundred of them. By default, the URL targets.
	Start func() (more bool, err error)
	// Parse handles a response whose request names no callback.
	Parse func(*Response) error
	// Callbacks handle the responses whose requests name them.
	Callbacks map[string]func(*Response) error
	// Errbacks handle the failures of the requests that name them.
	Errbacks map[string]func(*Failure) error
	// OnIdle is called when nothing is left. Schedule a request or answer true to keep the crawl open.
	OnIdle func() (stayOpen bool, err error)

	// ProcessRequest runs from low order to high on the way to the network.
	ProcessRequest func(*Request) (Verdict, error)
	// ProcessResponse runs from high order to low on the way back.
	ProcessResponse func(*Response) (Verdict, error)
	// ProcessException runs from high order to low on a failed download or a drop.
	ProcessException func(*Failure) (Verdict, error)

	// ProcessStartRequests returns those of a batch of start requests to keep.
	ProcessStartRequests func([]*Request) ([]*Request, error)
	// ProcessSpiderInput keeps a response from its callback by giving a reason.
	ProcessSpiderInput func(*Response) (rejection string, err error)
	// ProcessSpiderOutput may change what a spider put out. The response is nil after a failed download.
	ProcessSpiderOutput func(origin *Request, response *Response, output *Output) error
	// ProcessSpiderException sees a rejected response or an error of the spider.
	ProcessSpiderException func(*Failure) (handled bool, err error)

	// ProcessItem may change an item on its way to the feeds, or drop it by giving a reason.
	ProcessItem func(*Item) (dropReason string, err error)
}

// Output is what a spider put out.
type Output struct {
	Requests []*Request
	Items    []*Item
}

// Verdict says what becomes of the request in hand.
type Verdict struct {
	tag    uint32
	with   *resource
	reason string
}

const (
	tagRespond = iota + 1
	tagReschedule
	tagDiscard
)

// Proceed goes on to the next middleware.
var Proceed Verdict

// Respond uses this response.
func Respond(response *Response) Verdict { return Verdict{tag: tagRespond, with: &response.resource} }

// Reschedule sends this request to the frontier in place of the one in hand.
func Reschedule(request *Request) Verdict {
	return Verdict{tag: tagReschedule, with: &request.resource}
}

// Discard gives the request up.
func Discard(reason string) Verdict { return Verdict{tag: tagDiscard, reason: reason} }

var plugin *Plugin

// Register makes this the plugin of the component.
func Register(p Plugin) { plugin = &p }

var module = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != "" {
		return info.Main.Path
	}
	return name
})

// name is set by `crawlbox build`.
var name = "plugin"
