-- The streams of a `Graph`, for a target that joins them in SQL. `doc` numbers the documents.
CREATE SCHEMA graph;
CREATE VIEW graph.entities AS SELECT iri, label, type, aliases, same_as FROM {merge}.nodes;
CREATE VIEW graph.predicates AS SELECT iri, min(label) AS label,
    iri IN (SELECT predicate FROM {merge}.rules) AS in_ontology FROM {merge}.predicates GROUP BY iri;
CREATE VIEW graph.facts AS SELECT subject, predicate, object, datatype, object_label, confidence,
    support, known, conflict, qualifiers, first_seen, last_seen FROM {merge}.facts;
CREATE VIEW graph.documents AS SELECT doc, corpus, source, file, document, copy, content, fields,
    title, date, url FROM {merge}.documents;
CREATE VIEW graph.left_out AS SELECT corpus, source, file, document, copy, content
    FROM {merge}.absent WHERE reason IS NOT NULL;
CREATE VIEW graph.mentions AS SELECT doc, iri, label, names, type, same_as FROM {merge}.namings;
CREATE VIEW graph.evidence AS SELECT doc, subject, predicate, object, datatype, object_label, text,
    confidence, start, "end", subject_start, subject_end, object_start, object_end, subject_name,
    object_name, qualifiers, {page} FROM {merge}.evidence JOIN {merge}.documents USING (doc);
