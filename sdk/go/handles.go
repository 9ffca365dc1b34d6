//go:build wasip1

package crawlbox

// handle is the host's number for something that lives until the hook returns.
type handle uint32

type resource struct {
	handle handle
	drop   func(handle)
}

// held is everything that the running hook has got from the host.
var held []*resource

func (r *resource) hold(h handle, drop func(handle)) {
	r.handle, r.drop = h, drop
	held = append(held, r)
}

func (r *resource) use() handle {
	if r.handle == 0 {
		panic("this request, response or page was already scheduled or belongs to an earlier hook; keep its values instead")
	}
	return r.handle
}

// give hands it over to the host.
func (r *resource) give() handle {
	h := r.use()
	r.handle = 0
	return h
}

func dropHeld() {
	for _, r := range held {
		if r.handle != 0 {
			r.drop(r.give())
		}
	}
	clear(held)
	held = held[:0]
}
