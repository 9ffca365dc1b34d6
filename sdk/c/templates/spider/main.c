// Emits each page's title and follows its link to the next page.
#include "crawlbox.h"

static void parse(cb_response page, const char *callback) {
  const char *item = cb_json_with_text(NULL, "url", cb_response_url(page));
  cb_emit(cb_json_with_text(item, "title", cb_first(cb_root(page), "title")));
  cb_follow_links(page, "a[rel=next], a.next, .next a", NULL);
}

const cb_plugin plugin = {.stateless = true, .parse = parse};
