// What the running hook holds, and whether it has failed. For the SDK's own files.
#ifndef CRAWLBOX_SCOPE_H
#define CRAWLBOX_SCOPE_H

#define CRAWLBOX_SDK
#include "crawlbox.h"

#include <stdlib.h>
#include <string.h>

// The generated names are long.
#define HOST(name) crawlbox_plugin_##name
#define REQUEST(method) HOST(http_method_request_##method)
#define RESPONSE(method) HOST(http_method_response_##method)

// A C string as the bindings take it, for the length of the statement. NULL is empty.
#define TEXT(text) ((plugin_string_t[]){cb_view(text)})
#define BYTES(text) ((plugin_list_u8_t *)TEXT(text))
plugin_string_t cb_view(const char *text);
// A copy that the bindings may free.
plugin_string_t cb_owned(const char *text);

// These take over what the host gave, until the hook returns.
void *cb_keep(void *memory, size_t length);
const char *cb_keep_text(plugin_string_t text);
const char *cb_keep_bytes(plugin_list_u8_t bytes);
cb_texts cb_keep_texts(plugin_string_t *texts, size_t count);
cb_request cb_keep_request(HOST(http_own_request_t) request);
cb_response cb_keep_response(HOST(http_own_response_t) response);
cb_failure cb_keep_failure(HOST(http_own_failure_t) failure);
cb_node cb_keep_document(HOST(documents_own_document_t) document);

// These hand it back to the host, or fail the hook if it is not held.
HOST(http_own_request_t) cb_give_request(cb_request request);
HOST(http_own_response_t) cb_give_response(cb_response response);

// Where the bindings put an error.
extern plugin_string_t cb_error;
// Fails the hook with `cb_error` unless the call succeeded.
bool cb_check(bool succeeded);
bool cb_has_failed(void);
// Runs a call of the bindings that can fail, unless an earlier one has.
#define TRY(function, ...) (!cb_has_failed() && cb_check(function(__VA_ARGS__, &cb_error)))

// Frees all that the hook held, and gives the result of its export.
bool cb_finish(plugin_string_t *error);

#endif
