// Fills every role. tests/languages/roles.rs says what must come of it.
package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	cb "crawlbox"
)

type fields = map[string]any

var config = struct{ Limit int }{1}

func is(url, path string) bool { return strings.HasSuffix(url, path) }

func follow(page *cb.Response, href, callback string) *cb.Request {
	request, err := page.Follow(href)
	if err != nil {
		panic(err)
	}
	request.SetCallback(callback)
	return request
}

func parse(page *cb.Response) error {
	var rows []string
	for _, row := range page.CSS("li").Each() {
		rows = append(rows, row.XPath("./b").Get())
	}
	post := follow(page, "/post", "leaf")
	post.SetBody([]byte("a=é"))
	links, err := page.Links(cb.Links{})
	err = errors.Join(err, post.SetMethod("POST"), post.SetHeader("X-Own", "1"), post.SetMeta("tag", []string{"t"}))
	post.Schedule()
	for _, link := range links {
		request := follow(page, link.URL, "leaf")
		request.SetErrback("failed")
		request.Schedule()
	}
	follow(page, "/rejected", "").Schedule()
	item := fields{"url": page.URL(), "title": page.CSS("title").Get(), "rows": rows, "missing": page.CSS("h6").First()}
	return errors.Join(err, cb.Emit(item))
}

func leaf(page *cb.Response) error {
	var tag []string
	switch url := page.URL(); {
	case is(url, "/wrong"):
		page.CSS("p[").Get() // fails here
	case is(url, "/crash"):
		tag[len(url)] = "" // crashes here
	case is(url, "/more"):
		return more(page)
	}
	page.Request().Meta("tag", &tag)
	return cb.Emit(fields{"url": page.URL(), "size": len(page.Body()), "mark": page.Header("x-mark"), "tag": tag})
}

func more(page *cb.Response) error {
	request := follow(page, "", "")
	request.SetCookies(cb.Cookie{Name: "other"}, cb.Cookie{Name: "a", Value: "b", Path: "/p"})
	request.SetPriority(-3)
	cookie, entry := request.Cookies()[1], page.Sitemap().Entries[0]
	if !slices.Contains(page.Headers(), cb.Header{Name: "x-mark", Value: "200"}) || request.Path() != "/more" {
		return cb.Errorf("misread %v or %s", page.Headers(), request.Path())
	}
	return errors.Join(cb.StoreSet("k1", 1), cb.Emit(fields{
		"url":      page.URL(),
		"cookie":   []string{cookie.Name, cookie.Value, cookie.Path},
		"priority": request.Copy().Priority(),
		"keys":     cb.StoreKeys("k", "", 10),
		"entry":    []string{entry.URL, entry.Lastmod},
		"markup":   page.Root().WithoutNamespaces().CSS("lastmod").Markup().Get(),
	}))
}

func processRequest(request *cb.Request) (cb.Verdict, error) {
	switch url := request.URL(); {
	case is(url, "/made"):
		response, err := cb.NewResponse(200, []byte("made"), cb.Header{Name: "content-type", Value: "text/plain"})
		return cb.Respond(response), err
	case is(url, "/moved"):
		derived, err := request.Derive("/target")
		return cb.Reschedule(derived), err
	case is(url, "/dropped"):
		return cb.Discard("unwanted \xff"), nil
	}
	return cb.Proceed, nil
}

func without(requests []*cb.Request, part string) []*cb.Request {
	return slices.DeleteFunc(requests, func(request *cb.Request) bool { return strings.Contains(request.URL(), part) })
}

func processItem(item *cb.Item) (string, error) {
	var url string
	var count int
	if item.Get("url", &url); is(url, "/junk") {
		return "junk", nil
	}
	cb.StoreGet("items", &count)
	return "", errors.Join(cb.StoreSet("items", count+1), item.Set("count", count+1))
}

func init() {
	cb.Register(cb.Plugin{
		Config:    &config,
		Open:      func() error { fmt.Println("opened with", config.Limit+1); return nil },
		Close:     func(reason string) error { log.Println("closed as", reason); return nil },
		Parse:     parse,
		Callbacks: map[string]func(*cb.Response) error{"leaf": leaf},
		Errbacks: map[string]func(*cb.Failure) error{"failed": func(failure *cb.Failure) error {
			return cb.Emit(fields{"url": failure.Request().URL(), "kind": failure.Kind()})
		}},
		OnIdle:         func() (bool, error) { cb.Count("own/idle", 1); return false, nil },
		ProcessRequest: processRequest,
		ProcessResponse: func(response *cb.Response) (cb.Verdict, error) {
			return cb.Proceed, response.SetHeader("X-Mark", fmt.Sprint(response.Status()))
		},
		ProcessException: func(*cb.Failure) (cb.Verdict, error) {
			cb.Count("own/exceptions", 1)
			return cb.Proceed, nil
		},
		ProcessStartRequests: func(requests []*cb.Request) ([]*cb.Request, error) {
			return without(requests, "/unwanted/"), nil
		},
		ProcessSpiderInput: func(response *cb.Response) (string, error) {
			if is(response.URL(), "/rejected") {
				return "unwanted", nil
			}
			return "", nil
		},
		ProcessSpiderOutput: func(_ *cb.Request, _ *cb.Response, output *cb.Output) error {
			output.Requests = without(output.Requests, "/filtered")
			return nil
		},
		ProcessSpiderException: func(failure *cb.Failure) (bool, error) {
			if failure.Kind() != "rejected" {
				return false, nil
			}
			return true, cb.Emit(fields{"url": failure.Response().URL(), "kind": failure.Kind(), "id": 9007199254740993})
		},
		ProcessItem: processItem,
	})
}

func main() {}
