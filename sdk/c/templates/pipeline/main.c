// Adds a field to every item. Return a reason to drop one.
#include "crawlbox.h"

static const char *process_item(const char **item) {
  *item = cb_json_with_text(*item, "pipeline", "{{name}}");
  return NULL;
}

const cb_plugin plugin = {.stateless = true, .process_item = process_item};
