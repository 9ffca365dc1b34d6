//go:build wasip1

package crawlbox

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// Errorf is [fmt.Errorf] with the caller's file and line.
func Errorf(format string, arguments ...any) error {
	return fmt.Errorf("%w%s", fmt.Errorf(format, arguments...), place())
}

func locate(message string) error { return errors.New(message + place()) }

// place names the innermost line of the stack that the plugin's author wrote.
func place() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); isAuthors(frame) {
			return fmt.Sprintf(" (at %s:%d)", strings.TrimPrefix(frame.File, module()+"/"), frame.Line)
		}
	}
	return ""
}

func isAuthors(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "main.") || strings.HasPrefix(frame.File, module()+"/") &&
		!strings.HasPrefix(frame.Function, "crawlbox.")
}
