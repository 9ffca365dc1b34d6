//go:build wasip1

package crawlbox

// The host's functions, as the canonical ABI flattens them. A result of more than one word is written to `out`.

//go:wasmimport crawlbox:plugin/crawl@0.1.0 schedule
func crawlSchedule(request handle)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 emit
func crawlEmit(item utf8, out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 setting
func crawlSetting(name utf8, out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 proxies
func crawlProxies(out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 in-scope
func crawlInScope(url utf8) bool

//go:wasmimport crawlbox:plugin/crawl@0.1.0 count
func crawlCount(name utf8, amount int64)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 count-max
func crawlCountMax(name utf8, value int64)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 set-stat
func crawlSetStat(name utf8, value utf8, out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 stat
func crawlStat(name utf8, out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 stats
func crawlStats(out address)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 pause-host
func crawlPauseHost(url utf8, seconds float64)

//go:wasmimport crawlbox:plugin/crawl@0.1.0 stop
func crawlStop(reason utf8)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [resource-drop]document
func documentDrop(self handle)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [static]document.parse
func documentParse(markup utf8, shape uint32, out address)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [method]document.select
func documentSelect(self handle, context address, contexts uint32, syntax uint32, query utf8, out address)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [method]document.extract
func documentExtract(self handle, context address, contexts uint32, syntax uint32, query utf8, form uint32, limited bool, limit uint32, out address)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [method]document.strings
func documentStrings(self handle, nodes address, count uint32, form uint32, out address)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [method]document.attribute
func documentAttribute(self handle, node uint32, name utf8, out address)

//go:wasmimport crawlbox:plugin/documents@0.1.0 [method]document.without-namespaces
func documentWithoutNamespaces(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [resource-drop]request
func requestDrop(self handle)

//go:wasmimport crawlbox:plugin/http@0.1.0 [resource-drop]response
func responseDrop(self handle)

//go:wasmimport crawlbox:plugin/http@0.1.0 [resource-drop]failure
func failureDrop(self handle)

//go:wasmimport crawlbox:plugin/http@0.1.0 [static]request.create
func requestCreate(url utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.copy
func requestCopy(self handle) handle

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.derive
func requestDerive(self handle, url utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.url
func requestURL(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.method
func requestMethod(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-method
func requestSetMethod(self handle, method utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.header
func requestHeader(self handle, name utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.headers
func requestHeaders(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-header
func requestSetHeader(self handle, name utf8, value string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.add-header
func requestAddHeader(self handle, name utf8, value string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-default-header
func requestSetDefaultHeader(self handle, name utf8, value string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.remove-header
func requestRemoveHeader(self handle, name utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.body
func requestBody(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-body
func requestSetBody(self handle, body string)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.cookies
func requestCookies(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-cookies
func requestSetCookies(self handle, cookies address, count uint32)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.callback
func requestCallback(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-callback
func requestSetCallback(self handle, name utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.errback
func requestErrback(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-errback
func requestSetErrback(self handle, name utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.priority
func requestPriority(self handle) int32

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-priority
func requestSetPriority(self handle, priority int32)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-delay
func requestSetDelay(self handle, seconds float64)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-timeout
func requestSetTimeout(self handle, seconds float64)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.fingerprint
func requestFingerprint(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-dedupe
func requestSetDedupe(self handle, dedupe uint32)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-dedupe-key
func requestSetDedupeKey(self handle, key utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.meta
func requestMeta(self handle, key utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.set-meta
func requestSetMeta(self handle, key utf8, value utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]request.remove-meta
func requestRemoveMeta(self handle, key utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [static]response.create
func responseCreate(status uint32, headers address, count uint32, body string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.request
func responseRequest(self handle) handle

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.url
func responseURL(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.status
func responseStatus(self handle) uint32

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.set-status
func responseSetStatus(self handle, status uint32, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.header
func responseHeader(self handle, name utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.headers
func responseHeaders(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.set-header
func responseSetHeader(self handle, name utf8, value string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.add-header
func responseAddHeader(self handle, name utf8, value string, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.remove-header
func responseRemoveHeader(self handle, name utf8)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.body
func responseBody(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.set-body
func responseSetBody(self handle, body string)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.kind
func responseKind(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.text
func responseText(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.document
func responseDocument(self handle, shape uint32, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.markdown
func responseMarkdown(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.join
func responseJoin(self handle, href utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]response.follow
func responseFollow(self handle, href utf8, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]failure.kind
func failureKind(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]failure.message
func failureMessage(self handle, out address)

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]failure.request
func failureRequest(self handle) handle

//go:wasmimport crawlbox:plugin/http@0.1.0 [method]failure.response
func failureResponse(self handle, out address)

//go:wasmimport crawlbox:plugin/links@0.1.0 find-links
func linksFindLinks(response handle, filter utf8, out address)

//go:wasmimport crawlbox:plugin/links@0.1.0 follow-links
func linksFollowLinks(response handle, filter utf8, template handle, out address)

//go:wasmimport crawlbox:plugin/setup@0.1.0 [constructor]activation
func activationNew() handle

//go:wasmimport crawlbox:plugin/setup@0.1.0 [resource-drop]activation
func activationDrop(self handle)

//go:wasmimport crawlbox:plugin/setup@0.1.0 [method]activation.add-part
func activationAddPart(self handle, name utf8, role uint32, order int32, hooks uint32) uint32

//go:wasmimport crawlbox:plugin/setup@0.1.0 [method]activation.set-stateless
func activationSetStateless(self handle)

//go:wasmimport crawlbox:plugin/setup@0.1.0 [method]activation.set-domains
func activationSetDomains(self handle, domains address, count uint32)

//go:wasmimport crawlbox:plugin/setup@0.1.0 [method]activation.set-setting
func activationSetSetting(self handle, name utf8, value utf8, out address)

//go:wasmimport crawlbox:plugin/sitemaps@0.1.0 read-sitemap
func sitemapsReadSitemap(response handle, out address)

//go:wasmimport crawlbox:plugin/store@0.1.0 get
func storeGet(key utf8, out address)

//go:wasmimport crawlbox:plugin/store@0.1.0 set
func storeSet(key utf8, value string, out address)

//go:wasmimport crawlbox:plugin/store@0.1.0 delete
func storeDelete(key utf8)

//go:wasmimport crawlbox:plugin/store@0.1.0 keys
func storeKeys(prefix utf8, hasAfter bool, after utf8, limit uint32, out address)

//go:wasmimport crawlbox:plugin/system@0.1.0 log
func systemLog(level uint32, message utf8)

//go:wasmimport crawlbox:plugin/urls@0.1.0 split
func urlsSplit(url utf8, out address)
