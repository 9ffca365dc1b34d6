// The host's services, with C strings and with handles that need no care.
#include "scope.h"

// Where the bindings put a result.
static plugin_string_t text;
static plugin_list_u8_t bytes;
static HOST(http_own_request_t) made;

// Reads a string. The handle is empty if the call that made it failed.
#define READ(function, handle) ((handle).__handle ? (function(handle, &text), cb_keep_text(text)) : NULL)
#define HEADER(function, handle, name) \
  ((handle).__handle && function(handle, TEXT(name), &bytes) ? cb_keep_bytes(bytes) : NULL)

void cb_emit(const char *item) { (void)TRY(HOST(crawl_emit), TEXT(item)); }

void cb_schedule(cb_request request) {
  if (cb_has_failed()) return;
  HOST(http_own_request_t) given = cb_give_request(request);
  if (given.__handle) HOST(crawl_schedule)(given);
}

void cb_count(const char *name, int64_t amount) { HOST(crawl_count)(TEXT(name), amount); }

const char *cb_url_path(const char *url) {
  HOST(urls_url_parts_t) parts;
  if (!TRY(HOST(urls_split), TEXT(url), &parts)) return NULL;
  const char *path = cb_keep_text(parts.path);
  parts.path.len = 0;
  HOST(urls_url_parts_free)(&parts);
  return path;
}

const char *cb_store_get(const char *key) { return HOST(store_get)(TEXT(key), &bytes) ? cb_keep_bytes(bytes) : NULL; }

void cb_store_set(const char *key, const char *value) { (void)TRY(HOST(store_set), TEXT(key), BYTES(value)); }

static cb_request keep_made(bool is_made, const char *callback) {
  if (!is_made) return (cb_request){0};
  cb_request request = cb_keep_request(made);
  if (callback && *callback) REQUEST(set_callback)(request, TEXT(callback));
  return request;
}

cb_request cb_request_new(const char *url, const char *callback) {
  return keep_made(TRY(HOST(http_static_request_create), TEXT(url), &made), callback);
}

cb_request cb_request_derive(cb_request request, const char *url) {
  return keep_made(TRY(REQUEST(derive), request, TEXT(url), &made), NULL);
}

const char *cb_request_url(cb_request request) { return READ(REQUEST(url), request); }

const char *cb_request_header(cb_request request, const char *name) { return HEADER(REQUEST(header), request, name); }

void cb_request_set_header(cb_request request, const char *name, const char *value) {
  (void)TRY(REQUEST(set_header), request, TEXT(name), BYTES(value));
}

void cb_request_set_body(cb_request request, const char *method, const void *body, size_t size) {
  if (TRY(REQUEST(set_method), request, TEXT(method)))
    REQUEST(set_body)(request, &(plugin_list_u8_t){(uint8_t *)body, size});
}

void cb_request_set_errback(cb_request request, const char *errback) {
  if (request.__handle) REQUEST(set_errback)(request, TEXT(errback));
}

const char *cb_request_meta(cb_request request, const char *key) {
  return request.__handle && REQUEST(meta)(request, TEXT(key), &text) ? cb_keep_text(text) : NULL;
}

void cb_request_set_meta(cb_request request, const char *key, const char *value) {
  (void)TRY(REQUEST(set_meta), request, TEXT(key), TEXT(value));
}

cb_response cb_response_new(uint16_t status, const char *content_type, const char *body) {
  plugin_string_t type = cb_view(content_type);
  HOST(http_header_t) header = {cb_view("content-type"), {type.ptr, type.len}};
  HOST(http_list_header_t) headers = {&header, content_type != NULL};
  HOST(http_own_response_t) response;
  if (!TRY(HOST(http_static_response_create), status, &headers, BYTES(body), &response)) return (cb_response){0};
  return cb_keep_response(response);
}

cb_request cb_response_request(cb_response response) {
  return response.__handle ? cb_keep_request(RESPONSE(request)(response)) : (cb_request){0};
}

const char *cb_response_url(cb_response response) { return READ(RESPONSE(url), response); }

uint16_t cb_response_status(cb_response response) { return response.__handle ? RESPONSE(status)(response) : 0; }

const char *cb_response_header(cb_response response, const char *name) {
  return HEADER(RESPONSE(header), response, name);
}

void cb_response_set_header(cb_response response, const char *name, const char *value) {
  (void)TRY(RESPONSE(set_header), response, TEXT(name), BYTES(value));
}

const char *cb_response_text(cb_response response) { return READ(RESPONSE(text), response); }

cb_request cb_follow(cb_response response, const char *href, const char *callback) {
  if (!href) cb_fail("there is no link to follow");
  return keep_made(TRY(RESPONSE(follow), response, TEXT(href), &made), callback);
}

void cb_follow_links(cb_response response, const char *selector, const char *callback) {
  const char *filter = selector ? cb_format("{\"within\":[%s]}", cb_json_quote(selector)) : "{}";
  cb_request template = cb_request_new(cb_response_url(response), callback);
  uint32_t count;
  (void)TRY(HOST(links_follow_links), response, TEXT(filter), cb_give_request(template), &count);
}

const char *cb_failure_kind(cb_failure failure) { return READ(HOST(http_method_failure_kind), failure); }

const char *cb_failure_message(cb_failure failure) { return READ(HOST(http_method_failure_message), failure); }

cb_request cb_failure_request(cb_failure failure) {
  return cb_keep_request(HOST(http_method_failure_request)(failure));
}

cb_node cb_root(cb_response response) {
  HOST(documents_own_document_t) document;
  if (!TRY(RESPONSE(document), response, CRAWLBOX_PLUGIN_DOCUMENTS_SHAPE_BROWSER, &document)) return (cb_node){0};
  return cb_keep_document(document);
}

#define QUERY(context, query) \
  (context).document, &(HOST(documents_list_node_t)){&(context).id, 1}, CRAWLBOX_PLUGIN_DOCUMENTS_SYNTAX_EITHER, \
      TEXT(query)

static cb_texts extract(cb_node context, const char *query, uint32_t *limit) {
  plugin_list_string_t found;
  HOST(documents_form_t) form = CRAWLBOX_PLUGIN_DOCUMENTS_FORM_COLLAPSED;
  if (!TRY(HOST(documents_method_document_extract), QUERY(context, query), form, limit, &found)) return (cb_texts){0};
  return cb_keep_texts(found.ptr, found.len);
}

const char *cb_first(cb_node context, const char *query) {
  cb_texts found = extract(context, query, &(uint32_t){1});
  return found.count ? found.at[0] : NULL;
}

cb_texts cb_all(cb_node context, const char *query) { return extract(context, query, NULL); }

cb_nodes cb_select(cb_node context, const char *query) {
  HOST(documents_list_node_t) found;
  if (!TRY(HOST(documents_method_document_select), QUERY(context, query), &found)) return (cb_nodes){0};
  cb_keep(found.ptr, found.len);
  cb_nodes nodes = {cb_allocate(found.len * sizeof(cb_node)), found.len};
  for (size_t i = 0; i < found.len; i++) nodes.at[i] = (cb_node){context.document, found.ptr[i]};
  return nodes;
}
