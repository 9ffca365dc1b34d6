#include "scope.h"

#include <stdarg.h>
#include <stdio.h>

typedef enum { GIVEN, MEMORY, REQUEST, RESPONSE, FAILURE, DOCUMENT } held_kind;

typedef struct {
  held_kind kind;
  intptr_t value;
} held_thing;

static held_thing *held;
static size_t held_count, held_capacity;
static const char *failure, *place_file;
static int place_line;

plugin_string_t cb_error;

static _Noreturn void trap(const char *message) {
  fflush(stdout);
  HOST(system_explain_trap)(TEXT(message));
  __builtin_trap();
}

_Noreturn void __assert_fail(const char *expression, const char *file, int line, const char *function) {
  trap(cb_format("assertion failed in %s: %s (at %s:%d)", function, expression, file, line));
}

static void *resize(void *memory, size_t size) {
  memory = realloc(memory, size ? size : 1);
  if (!memory) trap("out of memory");
  return memory;
}

static intptr_t hold(held_kind kind, intptr_t value) {
  if (held_count == held_capacity) held = resize(held, (held_capacity = 2 * held_capacity + 16) * sizeof *held);
  held[held_count++] = (held_thing){kind, value};
  return value;
}

void *cb_allocate(size_t size) { return (void *)hold(MEMORY, (intptr_t)resize(NULL, size)); }

const char *cb_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = cb_allocate(size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

plugin_string_t cb_view(const char *text) { return (plugin_string_t){(uint8_t *)text, text ? strlen(text) : 0}; }

plugin_string_t cb_owned(const char *text) {
  plugin_string_t copy = cb_view(text);
  if (copy.len) copy.ptr = memcpy(resize(NULL, copy.len), text, copy.len);
  return copy;
}

// The bindings allocate nothing for an empty list.
void *cb_keep(void *memory, size_t length) { return length ? (void *)hold(MEMORY, (intptr_t)memory) : NULL; }

const char *cb_keep_text(plugin_string_t text) {
  if (!text.len) return "";
  char *ended = cb_keep(resize(text.ptr, text.len + 1), text.len);
  ended[text.len] = 0;
  return ended;
}

const char *cb_keep_bytes(plugin_list_u8_t bytes) { return cb_keep_text((plugin_string_t){bytes.ptr, bytes.len}); }

cb_texts cb_keep_texts(plugin_string_t *texts, size_t count) {
  cb_keep(texts, count);
  cb_texts kept = {cb_allocate(count * sizeof(char *)), count};
  for (size_t i = 0; i < count; i++) kept.at[i] = cb_keep_text(texts[i]);
  return kept;
}

cb_request cb_keep_request(HOST(http_own_request_t) own) { return (cb_request){hold(REQUEST, own.__handle)}; }

cb_response cb_keep_response(HOST(http_own_response_t) own) { return (cb_response){hold(RESPONSE, own.__handle)}; }

cb_failure cb_keep_failure(HOST(http_own_failure_t) own) { return (cb_failure){hold(FAILURE, own.__handle)}; }

cb_node cb_keep_document(HOST(documents_own_document_t) own) { return (cb_node){{hold(DOCUMENT, own.__handle)}, 0}; }

// What is given is mostly what was made last.
static int32_t give(held_kind kind, int32_t handle) {
  for (size_t i = held_count; i-- > 0;) {
    if (held[i].kind == kind && held[i].value == handle) {
      held[i].kind = GIVEN;
      return handle;
    }
  }
  cb_fail("this request or response was already scheduled or belongs to an earlier hook");
  return 0;
}

HOST(http_own_request_t) cb_give_request(cb_request request) {
  return (HOST(http_own_request_t)){give(REQUEST, request.__handle)};
}

HOST(http_own_response_t) cb_give_response(cb_response response) {
  return (HOST(http_own_response_t)){give(RESPONSE, response.__handle)};
}

void cb_note_place(const char *file, int line) {
  place_file = file;
  place_line = line;
}

void cb_fail(const char *message) {
  if (!failure) failure = cb_format(place_file ? "%s (at %s:%d)" : "%s", message, place_file, place_line);
}

const char *cb_recover(void) {
  const char *message = failure;
  failure = NULL;
  return message;
}

bool cb_has_failed(void) { return failure; }

bool cb_check(bool succeeded) {
  if (!succeeded) cb_fail(cb_keep_text(cb_error));
  return succeeded;
}

static void release(held_thing thing) {
  switch (thing.kind) {
  case GIVEN: break;
  case MEMORY: free((void *)thing.value); break;
  case REQUEST: HOST(http_request_drop_own)((HOST(http_own_request_t)){thing.value}); break;
  case RESPONSE: HOST(http_response_drop_own)((HOST(http_own_response_t)){thing.value}); break;
  case FAILURE: HOST(http_failure_drop_own)((HOST(http_own_failure_t)){thing.value}); break;
  case DOCUMENT: HOST(documents_document_drop_own)((HOST(documents_own_document_t)){thing.value}); break;
  }
}

bool cb_finish(plugin_string_t *error) {
  fflush(stdout);
  const char *message = cb_recover();
  if (message) *error = cb_owned(message);
  while (held_count) release(held[--held_count]);
  place_file = NULL;
  return !message;
}
