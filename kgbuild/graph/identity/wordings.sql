-- Gives the names that have several wordings one of them, as `usual`.

UPDATE things SET usual = reworded(name) WHERE segment = 'thing' AND regexp_matches(name, rewordable());

UPDATE things SET usual = value FROM gazetteer
WHERE list = 'known body' AND place = name AND kind = 'organisation' AND (label = upper(label) OR length(name) > 4);

-- "Sacramento Ca" is Sacramento, California.
UPDATE things SET usual = regexp_replace(name, '\S+$', '') || value FROM gazetteer
WHERE list = 'abbreviation' AND kind = 'place' AND within = '' AND place = regexp_extract(name, ' (\S+)$', 1);

-- "Nigerian Senate", "Nigeria's Senate" and "Senate of Nigeria".
CREATE TABLE owned AS
SELECT id, reworded(parts.body) AS body, value AS owner FROM (
    SELECT id, unnest([
        regexp_extract(name, '^(.+?) (' || state_body() || ')$', ['owner', 'body']),
        regexp_extract(name, '^(' || state_body() || ') of (?:the )?(.+)$', ['body', 'owner'])
    ]) AS parts FROM things WHERE segment = 'thing' AND regexp_matches(name, state_body())
) JOIN gazetteer ON list = 'owner' AND place = parts.owner
QUALIFY row_number() OVER (PARTITION BY id ORDER BY body, value) = 1;

UPDATE things SET usual = body || ' of ' || owner FROM owned WHERE owned.id = things.id;
