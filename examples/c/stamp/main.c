// Marks and counts every request, and keeps the crawl out of /private.
#include "crawlbox.h"

#include <string.h>

static cb_verdict process_request(cb_request request) {
  cb_request_set_header(request, "X-Plugin", "stamp");
  cb_count("stamp/requests", 1);
  const char *path = cb_url_path(cb_request_url(request));
  if (path && strncmp(path, "/private", strlen("/private")) == 0) return cb_discard("private");
  return CB_PROCEED;
}

const cb_plugin plugin = {.stateless = true, .process_request = process_request};
