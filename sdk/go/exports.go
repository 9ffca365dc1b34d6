//go:build wasip1

package crawlbox

import (
	"cmp"
	"fmt"
	"strings"
)

// run calls a hook and leaves its `result` in the return area. The hook writes its value last, through
// succeed, because every import that it calls uses the same area.
func run(hook func() error) address {
	releaseScratch()
	if err := recovering(hook); err != nil {
		message := err.Error()
		out().setTag(1).setText(message)
	}
	dropHeld()
	return answer
}

func recovering(hook func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = locate(fmt.Sprint("panic: ", cause))
		}
	}()
	return hook()
}

func succeed() address { return out().setTag(0) }

func done(err error) error {
	succeed()
	return err
}

func answerFlag(flag bool, err error) error {
	succeed().setTag(number(flag))
	return err
}

func answerVerdict(verdict Verdict, err error) error {
	if err != nil {
		return err
	}
	payload := succeed().setTag(verdict.tag)
	switch verdict.tag {
	case tagRespond, tagReschedule:
		payload.setWord(uint32(verdict.with.give()))
	case tagDiscard:
		payload.setText(verdict.reason)
	}
	return nil
}

func readRequests(start address, count uint32) []*Request {
	return readElements(start, count, wordSize, address.request)
}

func (a address) setRequests(requests []*Request) {
	// All are checked first, so that a panic leaves none half given.
	given := map[*Request]bool{}
	handles := make([]uint32, len(requests))
	for i, request := range requests {
		if handles[i] = uint32(request.use()); given[request] {
			handles[i] = uint32(requestCopy(request.use()))
		}
		given[request] = true
	}
	for request := range given {
		request.give()
	}
	a.setList(writeList(handles, wordSize, address.setWord))
}

//go:wasmexport crawlbox:plugin/lifecycle@0.1.0#describe
func exportDescribe() address {
	described := cmp.Or(plugin, &Plugin{})
	out().setText(name)
	(answer + stringSize).setText(cmp.Or(described.Version, "0.1.0"))
	(answer + 2*stringSize).setTag(number(described.isSpider())).setList(writeTexts(described.WantedGrants))
	return answer
}

//go:wasmexport crawlbox:plugin/lifecycle@0.1.0#open
func exportOpen(config string) address {
	config = strings.Clone(config)
	return run(func() error {
		activation, err := open(config)
		succeed().setWord(uint32(activation))
		return err
	})
}

//go:wasmexport crawlbox:plugin/lifecycle@0.1.0#close
func exportClose(reason string) address {
	reason = strings.Clone(reason)
	return run(func() error {
		if plugin == nil || plugin.Close == nil {
			return done(nil)
		}
		return done(plugin.Close(reason))
	})
}

//go:wasmexport crawlbox:plugin/spider@0.1.0#start
func exportStart(_ uint32) address {
	return run(func() error {
		if plugin.Start != nil {
			return answerFlag(plugin.Start())
		}
		for _, url := range startURLs {
			request, err := NewRequest(url)
			if err != nil {
				return err
			}
			request.Schedule()
		}
		return answerFlag(false, nil)
	})
}

//go:wasmexport crawlbox:plugin/spider@0.1.0#parse
func exportParse(_ uint32, h handle, callback string) address {
	response, callback := holdResponse(h), strings.Clone(callback)
	return run(func() error {
		parse := plugin.Callbacks[callback]
		if parse == nil && (callback == "" || callback == "parse") {
			parse = plugin.Parse
		}
		if parse == nil {
			return fmt.Errorf("the spider has no callback %q", cmp.Or(callback, "parse"))
		}
		return done(parse(response))
	})
}

//go:wasmexport crawlbox:plugin/spider@0.1.0#on-error
func exportOnError(_ uint32, h handle, errback string) address {
	failure, errback := holdFailure(h), strings.Clone(errback)
	return run(func() error {
		if plugin.Errbacks[errback] == nil {
			return fmt.Errorf("the spider has no errback %q: %s", errback, failure.Message())
		}
		return done(plugin.Errbacks[errback](failure))
	})
}

//go:wasmexport crawlbox:plugin/spider@0.1.0#on-idle
func exportOnIdle(_ uint32) address {
	return run(func() error { return answerFlag(plugin.OnIdle()) })
}

//go:wasmexport crawlbox:plugin/downloader-middleware@0.1.0#process-request
func exportProcessRequest(_ uint32, h handle) address {
	return run(func() error { return answerVerdict(plugin.ProcessRequest(holdRequest(h))) })
}

//go:wasmexport crawlbox:plugin/downloader-middleware@0.1.0#process-response
func exportProcessResponse(_ uint32, h handle) address {
	return run(func() error { return answerVerdict(plugin.ProcessResponse(holdResponse(h))) })
}

//go:wasmexport crawlbox:plugin/downloader-middleware@0.1.0#process-exception
func exportProcessException(_ uint32, h handle) address {
	return run(func() error { return answerVerdict(plugin.ProcessException(holdFailure(h))) })
}

//go:wasmexport crawlbox:plugin/spider-middleware@0.1.0#process-start-requests
func exportProcessStartRequests(_ uint32, start address, count uint32) address {
	return run(func() error {
		kept, err := plugin.ProcessStartRequests(readRequests(start, count))
		if err == nil {
			succeed().setRequests(kept)
		}
		return err
	})
}

//go:wasmexport crawlbox:plugin/spider-middleware@0.1.0#process-spider-input
func exportProcessSpiderInput(_ uint32, h handle) address {
	return run(func() error {
		rejection, err := plugin.ProcessSpiderInput(holdResponse(h))
		succeed().setOptionalText(rejection)
		return err
	})
}

//go:wasmexport crawlbox:plugin/spider-middleware@0.1.0#process-spider-output
func exportProcessSpiderOutput(
	_ uint32, origin handle, hasResponse bool, h handle,
	requests address, requestCount uint32, items address, itemCount uint32,
) address {
	return run(func() error {
		var response *Response
		if hasResponse {
			response = holdResponse(h)
		}
		output := Output{readRequests(requests, requestCount), readElements(items, itemCount, stringSize, address.item)}
		if err := plugin.ProcessSpiderOutput(holdRequest(origin), response, &output); err != nil {
			return err
		}
		kept := succeed()
		(kept + stringSize).setList(writeList(output.Items, stringSize, address.setItem))
		kept.setRequests(output.Requests)
		return nil
	})
}

//go:wasmexport crawlbox:plugin/spider-middleware@0.1.0#process-spider-exception
func exportProcessSpiderException(_ uint32, h handle) address {
	return run(func() error { return answerFlag(plugin.ProcessSpiderException(holdFailure(h))) })
}

//go:wasmexport crawlbox:plugin/pipeline@0.1.0#process-item
func exportProcessItem(_ uint32, json string) address {
	const keep, replace, discard = 0, 1, 2
	item := &Item{original: strings.Clone(json)}
	return run(func() error {
		dropReason, err := plugin.ProcessItem(item)
		switch {
		case dropReason != "":
			succeed().setTag(discard).setText(dropReason)
		case item.isChanged:
			succeed().setTag(replace).setItem(item)
		default:
			succeed().setTag(keep)
		}
		return err
	})
}
