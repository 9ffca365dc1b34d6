// Connects the contract's exports to `plugin`. The bindings free what an export returns.
#include "json.h"
#include "scope.h"

#define EXPORT(name) exports_crawlbox_plugin_##name
#define ACTIVATION(method) HOST(setup_method_activation_##method)
#define HOOK(name, flag) (plugin.name ? CRAWLBOX_PLUGIN_SETUP_HOOKS_##flag : 0)

enum { DEFAULT_ORDER = 543 };

typedef HOST(http_own_request_t) own_request;
typedef HOST(http_own_response_t) own_response;
typedef HOST(http_own_failure_t) own_failure;
typedef EXPORT(spider_middleware_list_own_request_t) own_requests;

static char *start_urls;

// The bindings refer to the object file that holds the world's types. `crawlbox build` adds those itself.
void __component_type_object_force_link_plugin(void) {}

static size_t count_of(const char *const *list) {
  size_t count = 0;
  while (list && list[count]) count++;
  return count;
}

static plugin_list_string_t owned_texts(const char *const *texts, size_t count) {
  plugin_list_string_t list = {count ? malloc(count * sizeof(plugin_string_t)) : NULL, count};
  for (size_t i = 0; i < count; i++) list.ptr[i] = cb_owned(texts[i]);
  return list;
}

void EXPORT(lifecycle_describe)(EXPORT(lifecycle_description_t) *description) {
  description->name = cb_owned(CRAWLBOX_NAME);
  description->version = cb_owned(plugin.version ? plugin.version : "0.1.0");
  description->is_spider = plugin.parse != NULL;
  description->wanted_grants = owned_texts(plugin.wanted_grants, count_of(plugin.wanted_grants));
}

static void check_keys(const char *config) {
  for (cb_field field = {.end = config}; cb_next_field(&field);) {
    bool is_known = strcmp(field.key, "start-urls") == 0;
    const char *known = NULL;
    for (const char *const *key = plugin.config_keys; key && *key; key++) {
      is_known |= strcmp(field.key, *key) == 0;
      known = known ? cb_format("%s, %s", known, *key) : *key;
    }
    if (!is_known) cb_fail(cb_format("unknown key %s; it takes %s", field.key, known ? known : "none"));
  }
}

static void add_parts(HOST(setup_borrow_activation_t) activation) {
  HOST(setup_hooks_t)
  by_role[] = {
      plugin.parse ? HOOK(parse, START) | HOOK(parse, PARSE) | HOOK(parse, ON_ERROR) | HOOK(on_idle, ON_IDLE) : 0,
      HOOK(process_request, PROCESS_REQUEST) | HOOK(process_response, PROCESS_RESPONSE) |
          HOOK(process_exception, PROCESS_EXCEPTION),
      HOOK(process_start_requests, PROCESS_START_REQUESTS) | HOOK(process_spider_input, PROCESS_SPIDER_INPUT) |
          HOOK(process_spider_output, PROCESS_SPIDER_OUTPUT) | HOOK(process_spider_exception, PROCESS_SPIDER_EXCEPTION),
      HOOK(process_item, PROCESS_ITEM),
  };
  int32_t order = plugin.order ? plugin.order : DEFAULT_ORDER;
  for (size_t role = 0; role < sizeof by_role / sizeof *by_role; role++) {
    if (by_role[role]) ACTIVATION(add_part)(activation, TEXT(""), role, order, by_role[role]);
  }
}

bool EXPORT(lifecycle_open)(plugin_string_t *json, HOST(setup_own_activation_t) * own, plugin_string_t *error) {
  const char *config = cb_keep_text(*json), *urls = cb_json_field(config, "start-urls");
  start_urls = urls ? strdup(urls) : NULL;
  *own = HOST(setup_constructor_activation)();
  HOST(setup_borrow_activation_t) activation = HOST(setup_borrow_activation)(*own);
  if (plugin.stateless) ACTIVATION(set_stateless)(activation);
  if (plugin.domains) {
    plugin_list_string_t domains = owned_texts(plugin.domains, count_of(plugin.domains));
    ACTIVATION(set_domains)(activation, &domains);
    plugin_list_string_free(&domains);
  }
  add_parts(activation);
  check_keys(config);
  if (plugin.open && !cb_has_failed()) plugin.open(config, activation);
  return cb_finish(error);
}

bool EXPORT(lifecycle_close)(plugin_string_t *reason, plugin_string_t *error) {
  const char *text = cb_keep_text(*reason);
  if (plugin.close) plugin.close(text);
  return cb_finish(error);
}

static bool start_with_targets(void) {
  const char *url;
  for (size_t i = 0; (url = cb_json_element(start_urls, i)); i++) cb_schedule(cb_request_new(cb_json_text(url), NULL));
  return false;
}

bool EXPORT(spider_start)(uint32_t part, bool *has_more, plugin_string_t *error) {
  *has_more = plugin.start ? plugin.start() : start_with_targets();
  return cb_finish(error);
}

bool EXPORT(spider_parse)(uint32_t part, own_response response, plugin_string_t *callback, plugin_string_t *error) {
  plugin.parse(cb_keep_response(response), cb_keep_text(*callback));
  return cb_finish(error);
}

bool EXPORT(spider_on_error)(uint32_t part, own_failure own, plugin_string_t *name, plugin_string_t *error) {
  cb_failure failure = cb_keep_failure(own);
  const char *errback = cb_keep_text(*name);
  if (plugin.on_error) plugin.on_error(failure, errback);
  else cb_fail(cb_format("no on_error for the errback %s: %s", errback, cb_failure_message(failure)));
  return cb_finish(error);
}

bool EXPORT(spider_on_idle)(uint32_t part, bool *stays_open, plugin_string_t *error) {
  *stays_open = plugin.on_idle();
  return cb_finish(error);
}

#define VERDICT(name) EXPORTS_CRAWLBOX_PLUGIN_DOWNLOADER_MIDDLEWARE_VERDICT_##name

cb_verdict cb_respond(cb_response response) { return (cb_verdict){VERDICT(RESPOND), {.respond = {response.__handle}}}; }

cb_verdict cb_reschedule(cb_request request) {
  return (cb_verdict){VERDICT(RESCHEDULE), {.reschedule = {request.__handle}}};
}

cb_verdict cb_discard(const char *reason) { return (cb_verdict){VERDICT(DISCARD), {.discard = cb_view(reason)}}; }

// What a verdict names stays with the hook until it is known to have succeeded.
static bool decide(cb_verdict verdict, cb_verdict *result, plugin_string_t *error) {
  if (cb_has_failed()) return cb_finish(error);
  if (verdict.tag == VERDICT(RESPOND)) cb_give_response((cb_response){verdict.val.respond.__handle});
  if (verdict.tag == VERDICT(RESCHEDULE)) cb_give_request((cb_request){verdict.val.reschedule.__handle});
  if (verdict.tag == VERDICT(DISCARD)) verdict.val.discard = cb_owned((const char *)verdict.val.discard.ptr);
  *result = verdict;
  return cb_finish(error);
}

bool EXPORT(downloader_middleware_process_request)(uint32_t part, own_request request, cb_verdict *result,
                                                   plugin_string_t *error) {
  return decide(plugin.process_request(cb_keep_request(request)), result, error);
}

bool EXPORT(downloader_middleware_process_response)(uint32_t part, own_response response, cb_verdict *result,
                                                    plugin_string_t *error) {
  return decide(plugin.process_response(cb_keep_response(response)), result, error);
}

bool EXPORT(downloader_middleware_process_exception)(uint32_t part, own_failure failure, cb_verdict *result,
                                                     plugin_string_t *error) {
  return decide(plugin.process_exception(cb_keep_failure(failure)), result, error);
}

static cb_requests keep_requests(own_requests list) {
  cb_keep(list.ptr, list.len);
  cb_requests requests = {cb_allocate(list.len * sizeof(cb_request)), list.len};
  for (size_t i = 0; i < list.len; i++) requests.at[i] = cb_keep_request(list.ptr[i]);
  return requests;
}

static own_requests give_requests(cb_requests requests) {
  if (cb_has_failed() || !requests.count) return (own_requests){0};
  own_requests list = {malloc(requests.count * sizeof(own_request)), requests.count};
  for (size_t i = list.len; i-- > 0;) list.ptr[i] = cb_give_request(requests.at[i]);
  if (cb_has_failed()) cb_keep(list.ptr, list.len);
  return list;
}

bool EXPORT(spider_middleware_process_start_requests)(uint32_t part, own_requests *list, own_requests *kept,
                                                      plugin_string_t *error) {
  cb_requests requests = keep_requests(*list);
  plugin.process_start_requests(&requests);
  *kept = give_requests(requests);
  return cb_finish(error);
}

bool EXPORT(spider_middleware_process_spider_input)(uint32_t part, own_response response,
                                                    plugin_option_string_t *rejection, plugin_string_t *error) {
  const char *reason = plugin.process_spider_input(cb_keep_response(response));
  if (!cb_has_failed()) *rejection = (plugin_option_string_t){reason != NULL, cb_owned(reason)};
  return cb_finish(error);
}

bool EXPORT(spider_middleware_process_spider_output)(uint32_t part, own_request origin, own_response *maybe_response,
                                                     EXPORT(spider_middleware_output_t) *output,
                                                     EXPORT(spider_middleware_output_t) *kept, plugin_string_t *error) {
  cb_response response = maybe_response ? cb_keep_response(*maybe_response) : (cb_response){0};
  cb_texts items = cb_keep_texts(output->items.ptr, output->items.len);
  cb_requests requests = keep_requests(output->requests);
  plugin.process_spider_output(cb_keep_request(origin), maybe_response ? &response : NULL, &requests, &items);
  kept->requests = give_requests(requests);
  plugin_list_string_t texts = owned_texts(items.at, cb_has_failed() ? 0 : items.count);
  kept->items = (EXPORT(spider_middleware_list_json_t)){texts.ptr, texts.len};
  return cb_finish(error);
}

bool EXPORT(spider_middleware_process_spider_exception)(uint32_t part, own_failure failure, bool *is_handled,
                                                        plugin_string_t *error) {
  *is_handled = plugin.process_spider_exception(cb_keep_failure(failure));
  return cb_finish(error);
}

bool EXPORT(pipeline_process_item)(uint32_t part, plugin_string_t *json, EXPORT(pipeline_item_verdict_t) *verdict,
                                   plugin_string_t *error) {
  typedef EXPORT(pipeline_item_verdict_t) item_verdict;
  const char *original = cb_keep_text(*json), *item = original, *reason = plugin.process_item(&item);
  if (cb_has_failed()) return cb_finish(error);
  if (reason)
    *verdict = (item_verdict){EXPORTS_CRAWLBOX_PLUGIN_PIPELINE_ITEM_VERDICT_DISCARD, {.discard = cb_owned(reason)}};
  else if (item == original) *verdict = (item_verdict){EXPORTS_CRAWLBOX_PLUGIN_PIPELINE_ITEM_VERDICT_KEEP};
  else *verdict = (item_verdict){EXPORTS_CRAWLBOX_PLUGIN_PIPELINE_ITEM_VERDICT_REPLACE, {.replace = cb_owned(item)}};
  return cb_finish(error);
}
