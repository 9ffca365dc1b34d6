//go:build wasip1

package crawlbox

import "unsafe"

// Values cross to and from the host in scratch memory that the collector does not manage. The host asks for
// it through cabi_realloc, where no import may be called, and a Go allocation can read the clock at any time.

// address is a place in the module's memory.
type address uint32

type chunk struct{ start, end address }

const smallestChunk = 1 << 16

var scratch struct {
	// Chunk i has at least smallestChunk << i bytes, so these are enough for the whole address space.
	chunks  [16]chunk
	count   int
	current int
	next    address
	// Until then the caller is the WASI adapter, which keeps what it gets.
	isReady bool
}

func init() { scratch.isReady = true }

//go:linkname sbrk runtime.sbrk
func sbrk(size uintptr) unsafe.Pointer

//go:nosplit
func grow(size uint32) address {
	start := address(uintptr(sbrk(uintptr(size))))
	if start == 0 {
		panic("out of memory")
	}
	return start
}

//go:nosplit
func allocate(size uint32) address {
	size = (size + 7) &^ 7
	s := &scratch
	for {
		if s.current == s.count {
			length := uint32(smallestChunk) << s.count
			for length < size {
				length <<= 1
			}
			start := grow(length)
			s.chunks[s.count] = chunk{start, start + address(length)}
			s.count++
		}
		room := s.chunks[s.current]
		start := max(s.next, room.start)
		if size <= uint32(room.end-start) {
			s.next = start + address(size)
			return start
		}
		s.current++
	}
}

// releaseScratch lets the next allocation overwrite all earlier ones.
func releaseScratch() { scratch.current, scratch.next = 0, 0 }

//go:wasmexport cabi_realloc
//go:nosplit
func reallocate(old address, oldSize, _, size uint32) address {
	if !scratch.isReady {
		return grow(size)
	}
	fresh := allocate(size)
	if oldSize > 0 {
		copy(fresh.view(size), old.view(oldSize))
	}
	return fresh
}

//go:nosplit
func (a address) pointer() unsafe.Pointer { return unsafe.Add(nil, uintptr(a)) }

//go:nosplit
func (a address) view(length uint32) []byte { return unsafe.Slice((*byte)(a.pointer()), length) }
