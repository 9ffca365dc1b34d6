//go:build wasip1

package crawlbox

import (
	"fmt"
	"time"
)

// Emit puts out an item: a struct, a map or an [Item]. A map's keys are sorted.
func Emit(item any) error { return send(item, func(json utf8) { crawlEmit(json, out()) }) }

// Setting reads a setting, by dotted name or by Scrapy's, and says whether it is there and of that type.
func Setting(name string, target any) bool {
	crawlSetting(valid(name), out())
	return decode(answer.textOrEmpty(), target)
}

// Proxies are the names of the operator's proxies, for the meta key "proxy".
func Proxies() []string {
	crawlProxies(out())
	return answer.texts()
}

// InScope says whether the operator's targets and --allow-host values cover a URL.
func InScope(url string) bool { return crawlInScope(valid(url)) }

// Count adds to a counter.
func Count(name string, amount int) { crawlCount(valid(name), int64(amount)) }

// CountMax raises a counter to at least this value.
func CountMax(name string, value int) { crawlCountMax(valid(name), int64(value)) }

// SetStat keeps a value among the counters.
func SetStat(name string, value any) error {
	return send(value, func(json utf8) { crawlSetStat(valid(name), json, out()) })
}

// Stat reads a counter, and says whether it is there and of that type.
func Stat(name string, target any) bool {
	crawlStat(valid(name), out())
	return decode(answer.textOrEmpty(), target)
}

// Stats reads all counters into a map or a struct.
func Stats(target any) bool {
	crawlStats(out())
	return decode(answer.text(), target)
}

// PauseHost sends nothing to the host of a URL for a while.
func PauseHost(url string, pause time.Duration) { crawlPauseHost(valid(url), pause.Seconds()) }

// Stop ends the crawl once the requests in flight are done.
func Stop(reason string) { crawlStop(valid(reason)) }

// StoreGet reads a value from the plugin's own store, and says whether it is there and of that type.
func StoreGet(key string, target any) bool {
	storeGet(valid(key), out())
	return decode(answer.textOrEmpty(), target)
}

// StoreSet keeps a value, as JSON, with the job once the request in hand commits.
func StoreSet(key string, value any) error {
	return send(value, func(json utf8) { storeSet(valid(key), string(json), out()) })
}

// StoreDelete removes a key.
func StoreDelete(key string) { storeDelete(valid(key)) }

// StoreKeys gives up to limit keys that start with prefix, in order: from the first, or after a key.
func StoreKeys(prefix, after string, limit uint32) []string {
	storeKeys(valid(prefix), after != "", valid(after), limit, out())
	return answer.texts()
}

// Debugf logs a detail under the plugin's name. What is printed reaches the log too.
func Debugf(format string, arguments ...any) { systemLog(0, valid(fmt.Sprintf(format, arguments...))) }

// Infof logs a message.
func Infof(format string, arguments ...any) { systemLog(1, valid(fmt.Sprintf(format, arguments...))) }

// Warningf logs a warning.
func Warningf(format string, arguments ...any) {
	systemLog(2, valid(fmt.Sprintf(format, arguments...)))
}
