//go:build wasip1

package crawlbox

import "time"

// Request is something to fetch.
type Request struct{ resource }

// Header is one line of a request's or response's head. A name from the host is in lower case.
type Header struct{ Name, Value string }

// Cookie is one that a request brings along. Domain and Path default to the request's host and "/".
type Cookie struct{ Name, Value, Domain, Path string }

// Dedupe says when a request is compared with those that came before.
type Dedupe uint32

const (
	// WhenQueued is the default.
	WhenQueued Dedupe = iota
	// Never is Scrapy's dont_filter.
	Never
	// NotThisOnce queues a retry without a check.
	NotThisOnce
	// OnArrival always fetches, and parses the page unless another request has claimed it.
	OnArrival
)

const (
	headerSize = 2 * stringSize
	cookieSize = 2*stringSize + 2*optionSize
)

func holdRequest(h handle) *Request {
	request := new(Request)
	request.hold(h, requestDrop)
	return request
}

func (a address) request() *Request { return holdRequest(a.handle()) }

func (a address) headers() []Header {
	return readList(a, headerSize, func(a address) Header { return Header{a.text(), (a + stringSize).text()} })
}

// NewRequest is a GET of an absolute URL.
func NewRequest(url string) (*Request, error) {
	requestCreate(valid(url), out())
	return readResult(answer, address.request)
}

// Copy is the same request, to be sent again.
func (r *Request) Copy() *Request { return holdRequest(requestCopy(r.use())) }

// Derive is the same request for another URL, without what that origin must not learn.
func (r *Request) Derive(url string) (*Request, error) {
	requestDerive(r.use(), valid(url), out())
	return readResult(answer, address.request)
}

// Schedule sends the request to the frontier. It cannot be used after that.
func (r *Request) Schedule() { crawlSchedule(r.give()) }

// URL never changes.
func (r *Request) URL() string {
	requestURL(r.use(), out())
	return answer.text()
}

// Path is that of the URL, with its escapes. Unlike net/url, it takes every URL that a browser does.
func (r *Request) Path() string {
	urlsSplit(valid(r.URL()), out())
	const schemeHostAndPort = 2*stringSize + wordSize
	return (answer.must() + schemeHostAndPort).text()
}

// Method is GET by default.
func (r *Request) Method() string {
	requestMethod(r.use(), out())
	return answer.text()
}

// SetMethod replaces the method.
func (r *Request) SetMethod(method string) error {
	requestSetMethod(r.use(), valid(method), out())
	return answer.failure()
}

// Header is the first value of that name, or empty.
func (r *Request) Header(name string) string {
	requestHeader(r.use(), valid(name), out())
	return answer.textOrEmpty()
}

// Headers are all of them, in order.
func (r *Request) Headers() []Header {
	requestHeaders(r.use(), out())
	return answer.headers()
}

// SetHeader replaces all values of that name.
func (r *Request) SetHeader(name, value string) error {
	requestSetHeader(r.use(), valid(name), value, out())
	return answer.failure()
}

// AddHeader adds a value.
func (r *Request) AddHeader(name, value string) error {
	requestAddHeader(r.use(), valid(name), value, out())
	return answer.failure()
}

// SetDefaultHeader sets a header unless it is there.
func (r *Request) SetDefaultHeader(name, value string) error {
	requestSetDefaultHeader(r.use(), valid(name), value, out())
	return answer.failure()
}

// RemoveHeader removes all values of that name.
func (r *Request) RemoveHeader(name string) { requestRemoveHeader(r.use(), valid(name)) }

// Body is a copy of the body.
func (r *Request) Body() []byte {
	requestBody(r.use(), out())
	return answer.bytes()
}

// SetBody replaces the body.
func (r *Request) SetBody(body []byte) { requestSetBody(r.use(), raw(body)) }

// Cookies are those that it brings along.
func (r *Request) Cookies() []Cookie {
	requestCookies(r.use(), out())
	return readList(answer, cookieSize, func(a address) Cookie {
		domain := a + 2*stringSize
		return Cookie{a.text(), (a + stringSize).text(), domain.textOrEmpty(), (domain + optionSize).textOrEmpty()}
	})
}

// SetCookies replaces those cookies.
func (r *Request) SetCookies(cookies ...Cookie) {
	releaseScratch()
	start, count := writeList(cookies, cookieSize, func(a address, cookie Cookie) {
		a.setText(cookie.Name)
		(a + stringSize).setText(cookie.Value)
		(a + 2*stringSize).setOptionalText(cookie.Domain)
		(a + 2*stringSize + optionSize).setOptionalText(cookie.Path)
	})
	requestSetCookies(r.use(), start, count)
}

// Callback is a key of [Plugin.Callbacks], or empty.
func (r *Request) Callback() string {
	requestCallback(r.use(), out())
	return answer.text()
}

// SetCallback names the callback.
func (r *Request) SetCallback(name string) { requestSetCallback(r.use(), valid(name)) }

// Errback is a key of [Plugin.Errbacks], or empty.
func (r *Request) Errback() string {
	requestErrback(r.use(), out())
	return answer.text()
}

// SetErrback names the errback.
func (r *Request) SetErrback(name string) { requestSetErrback(r.use(), valid(name)) }

// Priority is higher for what goes first.
func (r *Request) Priority() int32 { return requestPriority(r.use()) }

// SetPriority replaces the priority.
func (r *Request) SetPriority(priority int32) { requestSetPriority(r.use(), priority) }

// SetDelay makes it wait in the frontier.
func (r *Request) SetDelay(delay time.Duration) { requestSetDelay(r.use(), delay.Seconds()) }

// SetTimeout limits the whole download.
func (r *Request) SetTimeout(timeout time.Duration) { requestSetTimeout(r.use(), timeout.Seconds()) }

// Fingerprint is the SHA-1 of method, canonical URL and body.
func (r *Request) Fingerprint() string {
	requestFingerprint(r.use(), out())
	return answer.text()
}

// SetDedupe says when it is compared with earlier requests.
func (r *Request) SetDedupe(dedupe Dedupe) { requestSetDedupe(r.use(), uint32(dedupe)) }

// SetDedupeKey compares it by this key in place of its fingerprint.
func (r *Request) SetDedupeKey(key string) { requestSetDedupeKey(r.use(), valid(key)) }

// Meta reads a meta key into target, and says whether it is there and of that type.
func (r *Request) Meta(key string, target any) bool {
	requestMeta(r.use(), valid(key), out())
	return decode(answer.textOrEmpty(), target)
}

// SetMeta keeps a value, as JSON, with the request.
func (r *Request) SetMeta(key string, value any) error {
	return send(value, func(json utf8) { requestSetMeta(r.use(), valid(key), json, out()) })
}

// RemoveMeta removes a meta key.
func (r *Request) RemoveMeta(key string) { requestRemoveMeta(r.use(), valid(key)) }
