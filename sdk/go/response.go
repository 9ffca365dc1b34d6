//go:build wasip1

package crawlbox

import "encoding/json"

// Response is the answer to a request.
type Response struct {
	resource
	request  *Request
	document *resource
}

func holdResponse(h handle) *Response {
	response := new(Response)
	response.hold(h, responseDrop)
	return response
}

func (a address) response() *Response { return holdResponse(a.handle()) }

// NewResponse is an answer to the request in hand.
func NewResponse(status uint16, body []byte, headers ...Header) (*Response, error) {
	start, count := writeList(headers, headerSize, func(a address, header Header) {
		a.setText(header.Name)
		(a + stringSize).setBytes(header.Value)
	})
	responseCreate(uint32(status), start, count, raw(body), out())
	return readResult(answer, address.response)
}

// Request is the one that it answers.
func (r *Response) Request() *Request {
	if r.request == nil || r.request.handle == 0 {
		r.request = holdRequest(responseRequest(r.use()))
	}
	return r.request
}

// URL is that of its request.
func (r *Response) URL() string {
	responseURL(r.use(), out())
	return answer.text()
}

// Status is the HTTP status.
func (r *Response) Status() int { return int(responseStatus(r.use())) }

// SetStatus replaces the status.
func (r *Response) SetStatus(status uint16) error {
	responseSetStatus(r.use(), uint32(status), out())
	return answer.failure()
}

// Header is the first value of that name, or empty.
func (r *Response) Header(name string) string {
	responseHeader(r.use(), valid(name), out())
	return answer.textOrEmpty()
}

// Headers are all of them, in order.
func (r *Response) Headers() []Header {
	responseHeaders(r.use(), out())
	return answer.headers()
}

// SetHeader replaces all values of that name.
func (r *Response) SetHeader(name, value string) error {
	responseSetHeader(r.use(), valid(name), value, out())
	return answer.failure()
}

// AddHeader adds a value.
func (r *Response) AddHeader(name, value string) error {
	responseAddHeader(r.use(), valid(name), value, out())
	return answer.failure()
}

// RemoveHeader removes all values of that name.
func (r *Response) RemoveHeader(name string) { responseRemoveHeader(r.use(), valid(name)) }

// Body is a copy of the body.
func (r *Response) Body() []byte {
	responseBody(r.use(), out())
	return answer.bytes()
}

// SetBody replaces the body.
func (r *Response) SetBody(body []byte) {
	responseSetBody(r.use(), raw(body))
	r.document = nil
}

// Kind is html, xml, text or binary.
func (r *Response) Kind() string {
	responseKind(r.use(), out())
	return answer.text()
}

// Text is the body, decoded as a browser would.
func (r *Response) Text() string {
	responseText(r.use(), out())
	return answer.text()
}

// JSON reads the body into target.
func (r *Response) JSON(target any) error {
	if err := json.Unmarshal([]byte(r.Text()), target); err != nil {
		return Errorf("%w", err)
	}
	return nil
}

// Markdown is the page as Markdown, with absolute links.
func (r *Response) Markdown() (string, error) {
	responseMarkdown(r.use(), out())
	return readResult(answer, address.text)
}

// Root is the whole page, for queries.
func (r *Response) Root() Selection {
	if r.document == nil {
		responseDocument(r.use(), shapeBrowser, out())
		r.document = answer.must().document()
	}
	return rootOf(r.document)
}

// CSS queries the page.
func (r *Response) CSS(query string) Selection { return r.Root().CSS(query) }

// XPath queries the page.
func (r *Response) XPath(query string) Selection { return r.Root().XPath(query) }

// Failure is why a request did not reach its callback, or why the callback failed.
type Failure struct{ resource }

func holdFailure(h handle) *Failure {
	failure := new(Failure)
	failure.hold(h, failureDrop)
	return failure
}

// Kind is the cause, such as timeout or robots.
func (f *Failure) Kind() string {
	failureKind(f.use(), out())
	return answer.text()
}

// Message is the cause, for people.
func (f *Failure) Message() string {
	failureMessage(f.use(), out())
	return answer.text()
}

// Request is the one that failed.
func (f *Failure) Request() *Request { return holdRequest(failureRequest(f.use())) }

// Response is nil unless one had reached the spider middlewares.
func (f *Failure) Response() *Response {
	if failureResponse(f.use(), out()); !answer.isSet() {
		return nil
	}
	return answer.payload().response()
}
