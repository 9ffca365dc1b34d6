// Walks a shop's listing pages and emits each product.
#include "crawlbox.h"

#include <string.h>

static void emit_product(cb_response page) {
  cb_node root = cb_root(page);
  const char *item = cb_json_with_text(NULL, "url", cb_response_url(page));
  item = cb_json_with_text(item, "title", cb_first(root, "h1"));
  item = cb_json_with_text(item, "price", cb_first(root, ".price"));
  cb_emit(cb_json_with_text(item, "sku", cb_first(root, ".sku")));
}

static void parse(cb_response page, const char *callback) {
  if (strcmp(callback, "product") == 0) {
    emit_product(page);
  } else {
    cb_follow_links(page, "nav, .pager", NULL);
    cb_follow_links(page, ".card", "product");
  }
}

const cb_plugin plugin = {.stateless = true, .parse = parse};
