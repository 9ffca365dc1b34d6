//go:build wasip1

package crawlbox

// Links is a filter of links. The zero value takes every <a href> and <area href> in the operator's scope.
type Links struct {
	// Within takes only links at or below what one of these selectors matches.
	Within []string `json:"within,omitempty"`
	// Allow takes only URLs in which one of these regular expressions is found.
	Allow []string `json:"allow,omitempty"`
	// Deny takes no URL in which one of these regular expressions is found.
	Deny []string `json:"deny,omitempty"`
	// AllowDomains takes only these domains and their subdomains.
	AllowDomains []string `json:"allow-domains,omitempty"`
	// DenyDomains takes none of these domains or their subdomains.
	DenyDomains []string `json:"deny-domains,omitempty"`
	// DenyExtensions takes no path that ends in one of these.
	DenyExtensions []string `json:"deny-extensions,omitempty"`
	// Kinds are any of anchor, frame, image, script, style and media.
	Kinds []string `json:"kinds,omitempty"`
	// AnyHost also takes links outside the operator's scope.
	AnyHost bool `json:"any-host,omitempty"`
	// SkipNofollow takes no link that is marked rel=nofollow.
	SkipNofollow bool `json:"skip-nofollow,omitempty"`
	// Text fills in the text of each link.
	Text bool `json:"text,omitempty"`
}

// LinksAt takes the links at or below what a selector matches.
func LinksAt(selector string) Links { return Links{Within: []string{selector}} }

// Link is one that a page has.
type Link struct {
	URL, Text string
	Nofollow  bool
}

// Join resolves a link as a browser would on this page.
func (r *Response) Join(href string) (string, error) {
	responseJoin(r.use(), valid(href), out())
	return readResult(answer, address.text)
}

// Follow is a new GET of a link on this page, to be scheduled.
func (r *Response) Follow(href string) (*Request, error) {
	responseFollow(r.use(), valid(href), out())
	return readResult(answer, address.request)
}

// Links are those of the page that pass a filter, in order.
func (r *Response) Links(filter Links) ([]Link, error) {
	if err := send(filter, func(json utf8) { linksFindLinks(r.use(), json, out()) }); err != nil {
		return nil, err
	}
	return readList(answer.payload(), 2*stringSize+wordSize, func(a address) Link {
		return Link{a.text(), (a + stringSize).text(), (a + 2*stringSize).isSet()}
	}), nil
}

// FollowLinks schedules each new link that passes a filter. This is much faster than a request per link.
func (r *Response) FollowLinks(filter Links, callback string) error {
	template, err := NewRequest(r.URL())
	if err != nil {
		return err
	}
	template.SetCallback(callback)
	return r.FollowLinksLike(filter, template)
}

// FollowLinksLike is FollowLinks with each request derived from a template, which it uses up.
func (r *Response) FollowLinksLike(filter Links, template *Request) error {
	return send(filter, func(json utf8) { linksFollowLinks(r.use(), json, template.give(), out()) })
}

// Sitemap is a list of URLs, or of sitemaps if IsIndex is set.
type Sitemap struct {
	IsIndex bool
	Entries []SitemapEntry
}

// SitemapEntry is one line of a sitemap.
type SitemapEntry struct {
	URL, Lastmod, Changefreq, Priority string
	Alternates                         []string
}

// Sitemap is nil unless the response is a sitemap, or a robots.txt that names some.
func (r *Response) Sitemap() *Sitemap {
	if sitemapsReadSitemap(r.use(), out()); !answer.isSet() {
		return nil
	}
	sitemap := answer.payload()
	entries := readList(sitemap+wordSize, 2*stringSize+3*optionSize, func(a address) SitemapEntry {
		field := func(i address) address { return a + stringSize + i*optionSize }
		return SitemapEntry{a.text(), field(0).textOrEmpty(), field(1).textOrEmpty(), field(2).textOrEmpty(), field(3).texts()}
	})
	return &Sitemap{sitemap.isSet(), entries}
}
