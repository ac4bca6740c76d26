-- Writes the joins into `named` and `findings`.

INSERT INTO joined
SELECT t.term, r.term AS new_term, r.label, r.type, t.takes_label, t.reason
FROM (FROM things WHERE id != root) t JOIN things r ON r.id = t.root;

-- The rest is for when joined has rows.

UPDATE decisions d SET iri = new_term FROM joined WHERE term = d.iri;
INSERT INTO decisions SELECT new_term, term, 'joined: ' || reason FROM joined;

UPDATE named n SET term = new_term, label = if(takes_label, j.label, n.label),
    names = if(takes_label, list_sort(list_distinct(list_append(names, n.label))), names)
FROM joined j WHERE j.term = n.term;

UPDATE findings SET subject = new_term FROM joined WHERE term = subject;
UPDATE findings SET object = new_term FROM joined WHERE term = object AND datatype = '';

UPDATE findings SET reason = 'subject and object are one entity' WHERE reason IS NULL AND subject = object;

UPDATE findings SET subject = object, object = subject,
    subject_entity = object_entity, object_entity = subject_entity,
    subject_start = object_start, object_start = subject_start,
    subject_end = object_end, object_end = subject_end,
    subject_name = object_name, object_name = subject_name
WHERE one_way AND subject > object;
