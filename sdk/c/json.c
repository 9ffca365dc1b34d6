// Enough JSON for configs and items. The host sends only valid text, and checks what it gets.
#include "json.h"
#include "scope.h"

#include <stdio.h>

#define SPACE " \t\r\n"

static const char *after_string(const char *at) {
  for (at++; *at && *at != '"'; at++) at += *at == '\\' && at[1];
  return at + (*at != 0);
}

static const char *after_value(const char *at) {
  if (*at == '"') return after_string(at);
  if (*at != '{' && *at != '[') return at + strcspn(at, ",]}" SPACE);
  int depth = 0;
  do {
    depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    at = *at == '"' ? after_string(at) : at + 1;
  } while (depth && *at);
  return at;
}

// The start of the value that follows one of these marks, or NULL.
static const char *after_mark(const char *at, const char *marks) {
  if (!at) return NULL;
  at += strspn(at, SPACE);
  if (!*at || !strchr(marks, *at)) return NULL;
  at += 1 + strspn(at + 1, SPACE);
  return *at && *at != '}' && *at != ']' ? at : NULL;
}

static const char *copy_value(const char *at) { return cb_format("%.*s", (int)(after_value(at) - at), at); }

bool cb_next_field(cb_field *field) {
  const char *key = after_mark(field->end, "{,");
  const char *value = key ? after_mark(after_value(key), ":") : NULL;
  if (value) *field = (cb_field){cb_json_text(key), value, after_value(value)};
  return value;
}

static cb_field find_field(const char *object, const char *key) {
  for (cb_field field = {.end = object}; cb_next_field(&field);) {
    if (field.key && strcmp(field.key, key) == 0) return field;
  }
  return (cb_field){0};
}

const char *cb_json_field(const char *object, const char *key) {
  const char *value = find_field(object, key).value;
  return value ? copy_value(value) : NULL;
}

const char *cb_json_element(const char *array, size_t index) {
  const char *at = after_mark(array, "[");
  while (at && index--) at = after_mark(after_value(at), ",");
  return at ? copy_value(at) : NULL;
}

static char *put_utf8(char *out, uint32_t code) {
  static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
  *out++ = leads[more] | code >> 6 * more;
  while (more--) *out++ = 0x80 | (code >> 6 * more & 0x3f);
  return out;
}

// Reads the \uXXXX at `*at`, if there is one.
static bool read_unit(const char **at, uint32_t *unit) {
  char digits[5] = {0};
  if (strncmp(*at, "\\u", 2) != 0 || strspn(strncpy(digits, *at + 2, 4), "0123456789abcdefABCDEF") < 4) return false;
  *unit = strtoul(digits, NULL, 16);
  *at += 6;
  return true;
}

static uint32_t with_low_surrogate(uint32_t unit, const char **at) {
  if (unit >> 11 != 0xd800 >> 11) return unit;
  const char *next = *at;
  uint32_t low;
  if (unit >= 0xdc00 || !read_unit(&next, &low) || low >> 10 != 0xdc00 >> 10) return 0xfffd;
  *at = next;
  return 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
}

const char *cb_json_text(const char *value) {
  static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
  if (!value || strcmp(value, "null") == 0) return NULL;
  if (*value != '"') return value;
  char *text = cb_allocate(after_string(value) - value), *out = text;
  for (const char *at = value + 1; *at && *at != '"';) {
    uint32_t unit;
    if (read_unit(&at, &unit)) {
      out = put_utf8(out, with_low_surrogate(unit, &at));
    } else if (*at == '\\' && at[1]) {
      const char *letter = strchr(letters, at[1]);
      *out++ = letter ? controls[letter - letters] : at[1];
      at += 2;
    } else {
      *out++ = *at++;
    }
  }
  *out = 0;
  return text;
}

static size_t quoted_size(uint8_t byte) { return byte < ' ' ? 6 : byte == '"' || byte == '\\' ? 2 : 1; }

const char *cb_json_quote(const char *text) {
  if (!text) return "null";
  size_t size = sizeof "\"\"";
  for (const char *at = text; *at; at++) size += quoted_size(*at);
  char *json = cb_allocate(size), *out = json;
  *out++ = '"';
  for (; *text; text++) {
    if (quoted_size(*text) == 1) *out++ = *text;
    else out += sprintf(out, quoted_size(*text) == 2 ? "\\%c" : "\\u%04x", *text);
  }
  strcpy(out, "\"");
  return json;
}

const char *cb_json_with(const char *object, const char *key, const char *value) {
  const char *close = object ? strrchr(object, '}') : NULL;
  value = value ? value : "null";
  if (!close || !after_mark(object, "{")) return cb_format("{%s:%s}", cb_json_quote(key), value);
  cb_field old = find_field(object, key);
  if (old.value) return cb_format("%.*s%s%s", (int)(old.value - object), object, value, old.end);
  return cb_format("%.*s,%s:%s}", (int)(close - object), object, cb_json_quote(key), value);
}
