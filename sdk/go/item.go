//go:build wasip1

package crawlbox

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Item is a JSON object that keeps the order of its fields. The zero value is empty.
type Item struct {
	original  string
	isChanged bool
	keys      []string
	values    map[string]json.RawMessage
}

func (a address) item() *Item        { return &Item{original: a.text()} }
func (a address) setItem(item *Item) { a.setText(item.String()) }

// read splits the original into its fields, the first time that one is needed.
func (item *Item) read() {
	if item.values != nil {
		return
	}
	item.values = map[string]json.RawMessage{}
	decoder := json.NewDecoder(strings.NewReader(item.original))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var value json.RawMessage
		key, _ := decoder.Token()
		if err = decoder.Decode(&value); err == nil {
			item.put(key.(string), value)
		}
	}
}

func (item *Item) put(key string, value json.RawMessage) {
	if _, isThere := item.values[key]; !isThere {
		item.keys = append(item.keys, key)
	}
	item.values[key] = value
}

// Keys are the names of the fields, in order.
func (item *Item) Keys() []string {
	item.read()
	return slices.Clone(item.keys)
}

// Get reads a field into target, and says whether it is there, not null and of that type.
func (item *Item) Get(key string, target any) bool {
	item.read()
	return decode(string(item.values[key]), target)
}

// Set adds or replaces a field.
func (item *Item) Set(key string, value any) error {
	encoded, err := encode(value)
	if err == nil {
		item.read()
		item.put(key, encoded)
		item.isChanged = true
	}
	return err
}

// Delete removes a field.
func (item *Item) Delete(key string) {
	item.read()
	item.keys = slices.DeleteFunc(item.keys, func(other string) bool { return other == key })
	delete(item.values, key)
	item.isChanged = true
}

// String is the item as JSON.
func (item Item) String() string {
	if !item.isChanged && item.original != "" {
		return item.original
	}
	fields := make([]string, len(item.keys))
	for i, key := range item.keys {
		quoted, _ := encode(key)
		fields[i] = string(quoted) + ":" + string(item.values[key])
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// MarshalJSON lets [Emit] take an Item.
func (item Item) MarshalJSON() ([]byte, error) { return []byte(item.String()), nil }

func encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, locate(err.Error())
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

func decode(text string, target any) bool {
	return text != "" && text != "null" && json.Unmarshal([]byte(text), target) == nil
}

// send passes a value as JSON to an import that may refuse it.
func send(value any, call func(utf8)) error {
	encoded, err := encode(value)
	if err != nil {
		return err
	}
	call(valid(raw(encoded)))
	return answer.failure()
}
