//go:build wasip1

package crawlbox

import (
	"strings"
	"unsafe"
)

// Reading and writing values in the layout of the canonical ABI: a string or list is an address and a
// length, and an option or result is a tag followed by its payload.

const (
	wordSize   = 4
	stringSize = 8
	optionSize = wordSize + stringSize
)

// utf8 is a string that the host will accept. Any other would trap.
type utf8 string

func valid(text string) utf8 { return utf8(strings.ToValidUTF8(text, "\uFFFD")) }

// raw passes bytes to an import without a copy.
func raw(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

var (
	returnArea [16]uint64
	answer     = address(uintptr(unsafe.Pointer(&returnArea)))
)

// out is the last argument of an import that leaves its result in `answer`. The host has read the other
// arguments by the time that it allocates.
func out() address {
	releaseScratch()
	return answer
}

func (a address) isSet() bool      { return *(*byte)(a.pointer()) != 0 }
func (a address) word() uint32     { return *(*uint32)(a.pointer()) }
func (a address) handle() handle   { return handle(a.word()) }
func (a address) payload() address { return a + wordSize }
func (a address) span() []byte     { return address(a.word()).view(a.payload().word()) }
func (a address) text() string     { return string(a.span()) }
func (a address) bytes() []byte    { return append([]byte{}, a.span()...) }

// optionalText reads an option of a string or of bytes.
func (a address) optionalText() (string, bool) {
	if !a.isSet() {
		return "", false
	}
	return a.payload().text(), true
}

func (a address) textOrEmpty() string {
	text, _ := a.optionalText()
	return text
}

// failure reads the error of a result.
func (a address) failure() error {
	if !a.isSet() {
		return nil
	}
	return locate(a.payload().text())
}

// must reads the payload of a result that fails only for a mistake in the plugin or a limit.
func (a address) must() address {
	if a.isSet() {
		panic(a.payload().text())
	}
	return a.payload()
}

func readResult[T any](a address, read func(address) T) (value T, err error) {
	if err = a.failure(); err == nil {
		value = read(a.payload())
	}
	return value, err
}

func readElements[T any](start address, count uint32, size address, read func(address) T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = read(start + address(i)*size)
	}
	return list
}

func readList[T any](a address, size address, read func(address) T) []T {
	return readElements(address(a.word()), a.payload().word(), size, read)
}

func (a address) texts() []string { return readList(a, stringSize, address.text) }

func (a address) setWord(value uint32) { *(*uint32)(a.pointer()) = value }

// setTag writes the tag of a variant, or a bool, and gives the place of the payload.
func (a address) setTag(tag uint32) address {
	a.setWord(tag)
	return a.payload()
}

func (a address) setList(start address, count uint32) {
	a.setWord(uint32(start))
	a.payload().setWord(count)
}

func (a address) setBytes(data string) {
	length := uint32(len(data))
	start := allocate(length)
	copy(start.view(length), data)
	a.setList(start, length)
}

func (a address) setText(text string) { a.setBytes(string(valid(text))) }

// setOptionalText writes none for the empty string.
func (a address) setOptionalText(text string) {
	a.setTag(number(text != "")).setText(text)
}

func writeList[T any](list []T, size address, write func(address, T)) (address, uint32) {
	start := allocate(uint32(len(list)) * uint32(size))
	for i, element := range list {
		write(start+address(i)*size, element)
	}
	return start, uint32(len(list))
}

func writeTexts(list []string) (address, uint32) { return writeList(list, stringSize, address.setText) }

func number(flag bool) uint32 {
	if flag {
		return 1
	}
	return 0
}
