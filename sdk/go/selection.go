//go:build wasip1

package crawlbox

// Selection is the matches of a query on a tree in the host. An element's value is its text, with white
// space collapsed. A wrong query panics, like [regexp.MustCompile], which fails the request in hand.
type Selection struct {
	document *resource
	context  []uint32
	// The query runs when a result is asked for, so that selecting and reading take one call.
	hasQuery bool
	syntax   uint32
	query    string
	form     uint32
}

const (
	shapeBrowser, shapeXML              = 0, 2
	syntaxCSS, syntaxXPath              = 0, 1
	formMarkup, formText, formCollapsed = 0, 1, 2
)

var root = []uint32{0}

func rootOf(document *resource) Selection {
	return Selection{document: document, context: root, form: formCollapsed}
}

func (a address) document() *resource {
	document := new(resource)
	document.hold(a.handle(), documentDrop)
	return document
}

func parseMarkup(markup string, shape uint32) (Selection, error) {
	documentParse(valid(markup), shape, out())
	return readResult(answer, func(a address) Selection { return rootOf(a.document()) })
}

// ParseHTML reads markup that is not a response.
func ParseHTML(markup string) (Selection, error) { return parseMarkup(markup, shapeBrowser) }

// ParseXML reads XML that is not a response.
func ParseXML(markup string) (Selection, error) { return parseMarkup(markup, shapeXML) }

// WithoutNamespaces is the root of a copy of the tree in which no name has a namespace.
func (s Selection) WithoutNamespaces() Selection {
	documentWithoutNamespaces(s.document.use(), out())
	return rootOf(answer.must().document())
}

// CSS queries below each match. It knows ::text, ::attr(name), :has() and :contains().
func (s Selection) CSS(query string) Selection {
	return Selection{s.document, s.nodes(), true, syntaxCSS, query, s.form}
}

// XPath queries from each match.
func (s Selection) XPath(query string) Selection {
	return Selection{s.document, s.nodes(), true, syntaxXPath, query, s.form}
}

// Markup gives the outer HTML of elements in place of their text.
func (s Selection) Markup() Selection {
	s.form = formMarkup
	return s
}

// Verbatim leaves white space as it is.
func (s Selection) Verbatim() Selection {
	s.form = formText
	return s
}

func (s Selection) nodes() []uint32 {
	if !s.hasQuery {
		return s.context
	}
	context, count := writeList(s.context, wordSize, address.setWord)
	documentSelect(s.document.use(), context, count, s.syntax, valid(s.query), out())
	return readList(answer.must(), wordSize, address.word)
}

func (s Selection) values(firstOnly bool) []string {
	context, count := writeList(s.context, wordSize, address.setWord)
	if s.hasQuery {
		documentExtract(s.document.use(), context, count, s.syntax, valid(s.query), s.form, firstOnly, 1, out())
	} else {
		documentStrings(s.document.use(), context, count, s.form, out())
	}
	return answer.must().texts()
}

// All are the values of the matches.
func (s Selection) All() []string { return s.values(false) }

// First is the value of the first match, or nil, which an item shows as null.
func (s Selection) First() *string {
	if values := s.values(true); len(values) > 0 {
		return &values[0]
	}
	return nil
}

// Get is the value of the first match, or empty.
func (s Selection) Get() string {
	if first := s.First(); first != nil {
		return *first
	}
	return ""
}

// Attribute is that of the first match.
func (s Selection) Attribute(name string) (value string, isThere bool) {
	nodes := s.nodes()
	if len(nodes) == 0 {
		return "", false
	}
	documentAttribute(s.document.use(), nodes[0], valid(name), out())
	return answer.must().optionalText()
}

// Each gives the matches one by one, for further queries.
func (s Selection) Each() []Selection {
	nodes := s.nodes()
	each := make([]Selection, len(nodes))
	for i := range nodes {
		each[i] = Selection{document: s.document, context: nodes[i : i+1], form: s.form}
	}
	return each
}
