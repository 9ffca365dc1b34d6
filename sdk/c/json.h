// Walks the fields of a JSON object. For the SDK's own files.
#ifndef CRAWLBOX_JSON_H
#define CRAWLBOX_JSON_H

#include <stdbool.h>

// Start with `end` at the object's text.
typedef struct {
  const char *key, *value, *end;
} cb_field;

bool cb_next_field(cb_field *field);

#endif
