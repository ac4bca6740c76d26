-- Parts the companies of one name that some text tells apart by their legal forms. Each other
-- document goes by the form that it writes. This comes before the findings get their ends, as the
-- two may have a fact between them.

CREATE TABLE incorporated AS
SELECT content, entity, term, form_of(label) AS form FROM named
WHERE starts_with(key, 'thing/') AND NOT linked AND form_of(label) != '';

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT term, form FROM incorporated SEMI JOIN (
    SELECT content, term FROM incorporated GROUP BY ALL HAVING min(hash(form)) != max(hash(form))
) USING (content, term) ANTI JOIN left_to_corrections USING (term);

-- The rest is for when step has rows.

-- A document may write the form once, and the bare name from then on.
CREATE TABLE holders AS
SELECT content, entity, term, coalesce(nullif(form_of(label), ''), if(len(forms) = 1, forms[1], NULL)) AS form FROM (
    SELECT *, list_distinct(list_transform(list_append(names, label), lambda name: nullif(form_of(name), ''))) AS forms
    FROM named SEMI JOIN step USING (term) WHERE NOT linked
);

CREATE OR REPLACE TABLE step AS
SELECT term, form, term || '~' || form AS new_term
FROM (SELECT term, form, count(*) AS documents FROM holders SEMI JOIN step USING (term, form) GROUP BY ALL)
QUALIFY row_number() OVER (PARTITION BY term ORDER BY documents DESC, form) > 1;

INSERT INTO decisions SELECT new_term, term, 'parted: a text tells it apart by its legal form' FROM step;

UPDATE named n SET term = new_term, own = NULL, former = NULL FROM (FROM holders JOIN step USING (term, form)) p
WHERE n.content = p.content AND n.entity = p.entity;
