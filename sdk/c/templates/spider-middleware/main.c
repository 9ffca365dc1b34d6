// Counts the requests and items that the spider puts out. Remove some from the lists to drop them.
#include "crawlbox.h"

static void process_spider_output(cb_request origin, const cb_response *page, cb_requests *requests, cb_texts *items) {
  cb_count("{{name}}/requests", requests->count);
  cb_count("{{name}}/items", items->count);
}

const cb_plugin plugin = {.stateless = true, .process_spider_output = process_spider_output};
