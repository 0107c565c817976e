#pragma once

#include "results/reader.h"

/* XML as test runners write it, which is often not well-formed: control characters and bad bytes
 * cost nothing. A DTD is skipped unread, so no entity is ever expanded and nothing is fetched. */

#define MAX_XML_DEPTH 256
#define MAX_XML_ATTRIBUTES 32

typedef struct {
    Span name;
    Span value; /* with its references still in it */
} Attribute;

typedef struct {
    Reader *reader;
    const char *at, *end;
    gboolean damaged; /* reading has stopped, and the run has its problem */
    guint depth;
    Span open[MAX_XML_DEPTH];
    /* Of the element last entered: */
    Span name; /* without a namespace prefix */
    Attribute attributes[MAX_XML_ATTRIBUTES];
    guint attribute_count;
    gboolean empty;
} Xml;

/* Enters the next child of the open element at `depth`, skipping what is left of any other:
 *     for (guint depth = xml->depth; xml_child(xml, depth);) */
gboolean xml_child(Xml *xml, guint depth);

/* Reads to the end of the element last entered, and returns all the text in it. */
char *xml_text(Xml *xml);

static inline Span xml_attribute(const Xml *xml, const char *name)
{
    for (guint i = 0; i < xml->attribute_count; i++)
        if (span_is(xml->attributes[i].name, name))
            return xml->attributes[i].value;
    return (Span){0};
}

/* An attribute's value as text. */
void xml_append(GString *out, Span value);
char *xml_copy(Span value);

/* From the <message> and <stack-trace> under the element last entered, as .NET spells them. */
Failure *xml_dotnet_failure(Xml *xml);

/* Each starts in its root element. */
void read_junit(Xml *xml);
void read_trx(Xml *xml);
void read_nunit(Xml *xml);
void read_xunit(Xml *xml);
