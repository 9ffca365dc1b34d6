//go:build wasip1

package crawlbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

var startURLs []string

// StartURLs are the URLs that the operator gave as targets.
func StartURLs() []string { return slices.Clone(startURLs) }

// spelling makes max-pages, max_pages and MaxPages the same key.
func spelling(key string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
}

func readConfig(config string, target any) error {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal([]byte(config), &entries); err != nil {
		return err
	}
	fields, names := fieldsOf(target)
	fields[spelling("start-urls")] = reflect.ValueOf(&startURLs)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		field, isKnown := fields[spelling(key)]
		if !isKnown {
			return fmt.Errorf("unknown key %s; it takes %s", key, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if !readLeniently(entries[key], field.Interface()) {
			return fmt.Errorf("%s: expected %s, not %s", key, field.Type().Elem(), entries[key])
		}
	}
	return nil
}

// fieldsOf gives a pointer to each exported field by its spelling, and their names for people.
func fieldsOf(target any) (fields map[string]reflect.Value, names []string) {
	fields = map[string]reflect.Value{}
	if target == nil {
		return fields, nil
	}
	value := reflect.ValueOf(target)
	if value.Kind() != reflect.Pointer || value.Elem().Kind() != reflect.Struct {
		panic("Plugin.Config must point to a struct")
	}
	for _, field := range reflect.VisibleFields(value.Elem().Type()) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && !field.Anonymous && tag != "-" {
			name := cmp.Or(tag, field.Name)
			fields[spelling(name)] = value.Elem().FieldByIndex(field.Index).Addr()
			names = append(names, name)
		}
	}
	return fields, names
}

// readLeniently lets text stand for the value that it spells, since the command line has only text, and one
// value for a list of it.
func readLeniently(value json.RawMessage, target any) bool {
	readings := []string{string(value)}
	var text string
	if json.Unmarshal(value, &text) == nil {
		switches := map[string]string{"True": "true", "False": "false", "1": "true", "0": "false"}
		readings = append(readings, text, switches[text], "["+text+"]")
	}
	return slices.ContainsFunc(append(readings, "["+string(value)+"]"), func(reading string) bool {
		return json.Unmarshal([]byte(reading), target) == nil
	})
}
