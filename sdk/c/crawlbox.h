// Write crawlbox spiders, middlewares and pipelines in C. A plugin defines `const cb_plugin plugin`.
//
// - Every string, list and handle that these functions give is freed when the hook returns. Copy what you keep.
// - Strings are UTF-8. One that is absent is NULL.
// - When a call fails, the hook fails with that call's file and line. Until it returns, the calls that could
//   fail do nothing and give NULL or an empty handle, so there is no need to check each one.
// - The rest of the contract is in the generated plugin.h, whose functions take these handles as borrows.
#ifndef CRAWLBOX_H
#define CRAWLBOX_H

#include "plugin.h"

typedef crawlbox_plugin_http_borrow_request_t cb_request;
typedef crawlbox_plugin_http_borrow_response_t cb_response;
typedef crawlbox_plugin_http_borrow_failure_t cb_failure;

// An element, attribute or text of a page.
typedef struct {
  crawlbox_plugin_documents_borrow_document_t document;
  uint32_t id;
} cb_node;

typedef struct {
  cb_node *at;
  size_t count;
} cb_nodes;

typedef struct {
  cb_request *at;
  size_t count;
} cb_requests;

typedef struct {
  const char **at;
  size_t count;
} cb_texts;

// What becomes of the request in hand. Make one with CB_PROCEED, cb_respond, cb_reschedule or cb_discard.
typedef exports_crawlbox_plugin_downloader_middleware_verdict_t cb_verdict;

// The hooks that are set decide a plugin's roles, and it may fill several.
typedef struct {
  const char *version;
  // These three lists end with NULL: CB_LIST("a", "b").
  const char *const *wanted_grants;
  // Any other key in the plugin's config stops the start.
  const char *const *config_keys;
  // Keeps a spider to these domains and their subdomains.
  const char *const *domains;
  // Promises that no hook depends on what an earlier one left in memory. Each thread then gets an instance.
  bool stateless;
  // The default place of a middleware or pipeline in its chain. Zero stands for 543.
  int32_t order;

  // Gets the config as a JSON object. The activation is for plugin.h, such as to give a spider's settings.
  void (*open)(const char *config, crawlbox_plugin_setup_borrow_activation_t activation);
  void (*close)(const char *reason);

  // Schedules the start requests, or the next few hundred, and says whether more follow. By default, the URL targets.
  bool (*start)(void);
  // `callback` is the name that the request gave, or "".
  void (*parse)(cb_response response, const char *callback);
  void (*on_error)(cb_failure failure, const char *errback);
  // Schedule a request or answer true to keep the crawl open.
  bool (*on_idle)(void);

  cb_verdict (*process_request)(cb_request request);
  cb_verdict (*process_response)(cb_response response);
  cb_verdict (*process_exception)(cb_failure failure);

  // These may change the lists. There is no response after a failed download.
  void (*process_start_requests)(cb_requests *requests);
  void (*process_spider_output)(cb_request origin, const cb_response *response, cb_requests *requests, cb_texts *items);
  // A reason keeps the response from its callback.
  const char *(*process_spider_input)(cb_response response);
  // True means handled.
  bool (*process_spider_exception)(cb_failure failure);

  // May replace the item, a JSON object, or drop it by giving a reason.
  const char *(*process_item)(const char **item);
} cb_plugin;

extern const cb_plugin plugin;

#define CB_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define CB_PROCEED ((cb_verdict){0})
cb_verdict cb_respond(cb_response response);
cb_verdict cb_reschedule(cb_request request);
cb_verdict cb_discard(const char *reason);

// Memory and text that last until the hook returns.
void *cb_allocate(size_t size);
__attribute__((format(printf, 1, 2))) const char *cb_format(const char *format, ...);

// Fails the hook.
void cb_fail(const char *message);
// Takes back the failure of this hook, and gives its message or NULL.
const char *cb_recover(void);

// JSON text. Each reader takes NULL too, and gives NULL for what is not there.
const char *cb_json_field(const char *object, const char *key);
const char *cb_json_element(const char *array, size_t index);
// The text of a string, or the spelling of any other value but null, so that `-a limit=5` reads like `limit = 5`.
const char *cb_json_text(const char *value);
// A string, or null for NULL.
const char *cb_json_quote(const char *text);
// The object, or a new one for NULL, with this field added or replaced.
const char *cb_json_with(const char *object, const char *key, const char *value);
#define cb_json_with_text(object, key, text) cb_json_with(object, key, cb_json_quote(text))

void cb_emit(const char *item);
void cb_schedule(cb_request request);
void cb_count(const char *name, int64_t amount);
// The path of a URL.
const char *cb_url_path(const char *url);
const char *cb_store_get(const char *key);
void cb_store_set(const char *key, const char *value);

// A GET of an absolute URL.
cb_request cb_request_new(const char *url, const char *callback);
// The same request for another URL, without what that origin must not learn.
cb_request cb_request_derive(cb_request request, const char *url);
const char *cb_request_url(cb_request request);
const char *cb_request_header(cb_request request, const char *name);
void cb_request_set_header(cb_request request, const char *name, const char *value);
void cb_request_set_body(cb_request request, const char *method, const void *body, size_t size);
void cb_request_set_errback(cb_request request, const char *errback);
// Meta values are JSON text.
const char *cb_request_meta(cb_request request, const char *key);
void cb_request_set_meta(cb_request request, const char *key, const char *value);

// An answer to the request in hand.
cb_response cb_response_new(uint16_t status, const char *content_type, const char *body);
cb_request cb_response_request(cb_response response);
const char *cb_response_url(cb_response response);
uint16_t cb_response_status(cb_response response);
const char *cb_response_header(cb_response response, const char *name);
void cb_response_set_header(cb_response response, const char *name, const char *value);
const char *cb_response_text(cb_response response);
// A new GET of a link on this page, to be scheduled.
cb_request cb_follow(cb_response response, const char *href, const char *callback);
// Schedules each new link at or below what a selector matches, or anywhere for NULL.
void cb_follow_links(cb_response response, const char *selector, const char *callback);

const char *cb_failure_kind(cb_failure failure);
const char *cb_failure_message(cb_failure failure);
cb_request cb_failure_request(cb_failure failure);

// A query is CSS, or XPath when it starts with `/`, `./` or `(`. An element's value is its text, with white
// space collapsed.
cb_node cb_root(cb_response response);
const char *cb_first(cb_node context, const char *query);
cb_texts cb_all(cb_node context, const char *query);
cb_nodes cb_select(cb_node context, const char *query);

// Each call that can fail notes where it stands.
void cb_note_place(const char *file, int line);
#ifndef CRAWLBOX_SDK
#define CB_HERE(function, ...) (cb_note_place(__FILE__, __LINE__), function(__VA_ARGS__))
#define cb_fail(...) CB_HERE(cb_fail, __VA_ARGS__)
#define cb_emit(...) CB_HERE(cb_emit, __VA_ARGS__)
#define cb_schedule(...) CB_HERE(cb_schedule, __VA_ARGS__)
#define cb_url_path(...) CB_HERE(cb_url_path, __VA_ARGS__)
#define cb_store_set(...) CB_HERE(cb_store_set, __VA_ARGS__)
#define cb_request_new(...) CB_HERE(cb_request_new, __VA_ARGS__)
#define cb_request_derive(...) CB_HERE(cb_request_derive, __VA_ARGS__)
#define cb_request_set_header(...) CB_HERE(cb_request_set_header, __VA_ARGS__)
#define cb_request_set_body(...) CB_HERE(cb_request_set_body, __VA_ARGS__)
#define cb_request_set_meta(...) CB_HERE(cb_request_set_meta, __VA_ARGS__)
#define cb_response_new(...) CB_HERE(cb_response_new, __VA_ARGS__)
#define cb_response_set_header(...) CB_HERE(cb_response_set_header, __VA_ARGS__)
#define cb_follow(...) CB_HERE(cb_follow, __VA_ARGS__)
#define cb_follow_links(...) CB_HERE(cb_follow_links, __VA_ARGS__)
#define cb_root(...) CB_HERE(cb_root, __VA_ARGS__)
#define cb_first(...) CB_HERE(cb_first, __VA_ARGS__)
#define cb_all(...) CB_HERE(cb_all, __VA_ARGS__)
#define cb_select(...) CB_HERE(cb_select, __VA_ARGS__)
#endif

#endif
