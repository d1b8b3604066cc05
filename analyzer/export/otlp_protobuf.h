/* OTLP's binary encoding, for receivers that do not take its JSON. */
#pragma once

#include "common/base/buffer.h"

/* Appends the binary form of a request that export_otlp() wrote. */
void otlp_protobuf_add_request(struct buffer *out, struct slice json);
/* How many spans a binary reply says were rejected. */
uint64_t otlp_protobuf_rejected_spans(struct slice reply);
