// Fills every role. tests/languages/roles.rs says what must come of it.
#include "crawlbox.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *with_url(const char *url) { return cb_json_with_text(NULL, "url", url); }

// Quoting and reading are each other's inverse, and no text, however broken, takes a reader out of bounds.
static void check_json(void) {
  static const char letters[] = "{}[]\",:\\u0dD8 \n\x01n";
  srand(1);
  for (int round = 0; round < 2000; round++) {
    char text[24] = {0};
    for (int i = rand() % 24; i-- > 0;) text[i] = letters[rand() % (sizeof letters - 1)];
    const char *object = cb_json_with_text(cb_json_with("{\"a\": [1, {\"b\": \"}\"}] }", text, "0"), text, text);
    assert(strcmp(cb_json_text(cb_json_field(object, text)), text) == 0);
    const char *read[] = {cb_json_field(text, "n"), cb_json_element(text, 1), cb_json_text(text)};
    for (int i = 0; i < 3; i++) assert(!read[i] || strlen(read[i]) <= strlen(text));
  }
  assert(strcmp(cb_json_text("\"\\u00e9\\ud83d\\ude00\\ud83d\\t\""), "é😀\uFFFD\t") == 0);
}

static void open_plugin(const char *config, crawlbox_plugin_setup_borrow_activation_t activation) {
  check_json();
  printf("opened with %d\n", atoi(cb_json_text(cb_json_field(config, "limit"))) + 1);
}

static void close_plugin(const char *reason) { fprintf(stderr, "closed as %s\n", reason); }

static void home(cb_response page) {
  cb_node root = cb_root(page);
  cb_nodes rows = cb_select(root, "li");
  const char *first = cb_json_quote(cb_first(rows.at[0], "./b")), *second = cb_json_quote(cb_first(rows.at[1], "./b"));
  const char *item = cb_json_with_text(with_url(cb_response_url(page)), "title", cb_first(root, "title"));
  item = cb_json_with(item, "rows", cb_format("[%s,%s]", first, second));
  cb_emit(cb_json_with_text(item, "missing", cb_first(root, "h6")));
  cb_request post = cb_follow(page, "/post", "leaf");
  cb_request_set_body(post, "POST", "a=é", strlen("a=é"));
  cb_request_set_header(post, "X-Own", "1");
  cb_request_set_meta(post, "tag", "[\"t\"]");
  cb_schedule(post);
  cb_schedule(cb_follow(page, "mailto:nobody", NULL));
  assert(cb_recover());
  cb_texts links = cb_all(root, "a::attr(href)");
  for (size_t i = 0; i < links.count; i++) {
    cb_request request = cb_follow(page, links.at[i], "leaf");
    cb_request_set_errback(request, "failed");
    cb_schedule(request);
  }
  cb_schedule(cb_follow(page, "/rejected", NULL));
}

static void parse(cb_response page, const char *callback) {
  const char *url = cb_response_url(page);
  if (!*callback) return home(page);
  if (strstr(url, "/more")) return;
  if (strstr(url, "/wrong")) cb_first(cb_root(page), "p["); // fails here
  assert(!strstr(url, "/crash"));                           // crashes here
  const char *item = cb_json_with(with_url(url), "size", cb_format("%zu", strlen(cb_response_text(page))));
  item = cb_json_with_text(item, "mark", cb_response_header(page, "x-mark"));
  cb_emit(cb_json_with(item, "tag", cb_request_meta(cb_response_request(page), "tag")));
}

static const char *about(cb_failure failure) {
  return cb_json_with_text(with_url(cb_request_url(cb_failure_request(failure))), "kind", cb_failure_kind(failure));
}

static void on_error(cb_failure failure, const char *errback) { cb_emit(about(failure)); }

static bool on_idle(void) { return cb_count("own/idle", 1), false; }

static cb_verdict process_request(cb_request request) {
  const char *url = cb_request_url(request);
  if (strstr(url, "/made")) return cb_respond(cb_response_new(200, "text/plain", "made"));
  if (strstr(url, "/moved")) return cb_reschedule(cb_request_derive(request, "/target"));
  return strstr(url, "/dropped") ? cb_discard("unwanted") : CB_PROCEED;
}

static cb_verdict process_response(cb_response response) {
  cb_response_set_header(response, "X-Mark", cb_format("%d", cb_response_status(response)));
  return CB_PROCEED;
}

static cb_verdict process_exception(cb_failure failure) { return cb_count("own/exceptions", 1), CB_PROCEED; }

static void remove_all(cb_requests *requests, const char *part) {
  size_t kept = 0;
  for (size_t i = 0; i < requests->count; i++) {
    if (!strstr(cb_request_url(requests->at[i]), part)) requests->at[kept++] = requests->at[i];
  }
  requests->count = kept;
}

static void process_start_requests(cb_requests *requests) { remove_all(requests, "/unwanted/"); }

static const char *process_spider_input(cb_response page) {
  return strstr(cb_response_url(page), "/rejected") ? "unwanted" : NULL;
}

static void process_spider_output(cb_request origin, const cb_response *page, cb_requests *requests, cb_texts *items) {
  remove_all(requests, "/filtered");
}

static bool process_spider_exception(cb_failure failure) {
  if (strcmp(cb_failure_kind(failure), "rejected") != 0) return false;
  cb_emit(cb_json_with(about(failure), "id", "9007199254740993"));
  return true;
}

static const char *process_item(const char **item) {
  if (strstr(cb_json_text(cb_json_field(*item, "url")), "/junk")) return "junk";
  const char *before = cb_store_get("items"), *count = cb_format("%d", before ? atoi(before) + 1 : 1);
  cb_store_set("items", count);
  *item = cb_json_with(*item, "count", count);
  return NULL;
}

const cb_plugin plugin = {
    .config_keys = CB_LIST("limit"),
    .open = open_plugin,
    .close = close_plugin,
    .parse = parse,
    .on_error = on_error,
    .on_idle = on_idle,
    .process_request = process_request,
    .process_response = process_response,
    .process_exception = process_exception,
    .process_start_requests = process_start_requests,
    .process_spider_input = process_spider_input,
    .process_spider_output = process_spider_output,
    .process_spider_exception = process_spider_exception,
    .process_item = process_item,
};
