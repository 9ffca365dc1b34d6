// Sets a header on every request.
#include "crawlbox.h"

static cb_verdict process_request(cb_request request) {
  cb_request_set_header(request, "X-Plugin", "{{name}}");
  return CB_PROCEED;
}

const cb_plugin plugin = {.stateless = true, .process_request = process_request};
