//go:build wasip1

package crawlbox

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

const defaultOrder = 543

func (p *Plugin) isSpider() bool { return p.Start != nil || p.Parse != nil || p.Callbacks != nil }

// hooksByRole says which hooks are set, in the order of the contract's `role` and `hooks`.
func (p *Plugin) hooksByRole() [4][]bool {
	isSpider := p.isSpider()
	return [4][]bool{
		{isSpider, isSpider, isSpider, isSpider && p.OnIdle != nil},
		{p.ProcessRequest != nil, p.ProcessResponse != nil, p.ProcessException != nil},
		{
			p.ProcessStartRequests != nil, p.ProcessSpiderInput != nil,
			p.ProcessSpiderOutput != nil, p.ProcessSpiderException != nil,
		},
		{p.ProcessItem != nil},
	}
}

func open(config string) (handle, error) {
	if plugin == nil {
		return 0, errors.New("call crawlbox.Register from an init function; main never runs")
	}
	if err := readConfig(config, plugin.Config); err != nil {
		return 0, err
	}
	if plugin.Open != nil {
		if err := plugin.Open(); err != nil {
			return 0, err
		}
	}
	activation := new(resource)
	activation.hold(activationNew(), activationDrop)
	if err := plugin.activate(activation.use()); err != nil {
		return 0, err
	}
	return activation.give(), nil
}

func (p *Plugin) activate(activation handle) error {
	if p.Stateless {
		activationSetStateless(activation)
	}
	bit := 0
	for role, hooks := range p.hooksByRole() {
		var used uint32
		for _, isUsed := range hooks {
			used |= number(isUsed) << bit
			bit++
		}
		if used != 0 {
			activationAddPart(activation, "", uint32(role), int32(cmp.Or(p.Order, defaultOrder)), used)
		}
	}
	if p.Domains != nil {
		domains, count := writeTexts(p.Domains)
		activationSetDomains(activation, domains, count)
	}
	for _, setting := range slices.Sorted(maps.Keys(p.Settings)) {
		err := send(p.Settings[setting], func(value utf8) {
			activationSetSetting(activation, valid(setting), value, out())
		})
		if err != nil {
			return err
		}
	}
	return nil
}
