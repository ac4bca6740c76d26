-- How names are compared. The scripts of this folder are cut into steps as merge.sql is.

-- In other scripts a mark can make another letter, so only Latin names lose theirs.
CREATE MACRO plain(name) AS regexp_replace(trim(regexp_replace(
    regexp_replace(if(regexp_matches(name, '[^\x00-\x{36f}\x{1e00}-\x{206f}]'), lower(name), unaccented(name)),
        '[.''’]', '', 'g'),
    '[-–, ]+', ' ', 'g')), '^(?:the |(s)ain(t ))', '\1\2');

-- A key is a segment, a name, and after a full stop a place's region or a document's digest.
CREATE MACRO key_part(key, n) AS
plain(url_decode(replace(split_part(split_part(split_part(key, '/', 2), '~', 1), '.', n), '_', ' ')));

UPDATE gazetteer SET place = plain(place), value = plain(value);
CREATE VIEW regions AS SELECT place AS region FROM gazetteer WHERE list = 'region';
CREATE VIEW countries AS SELECT place AS region, value AS country FROM gazetteer WHERE list = 'country of';

-- Where a town lies if a text does not say.
CREATE VIEW known_towns AS
SELECT name, region, country FROM (
    SELECT place AS name, value AS region, 1 AS rank FROM gazetteer WHERE list = 'known town'
    UNION ALL
    SELECT plain(name), plain(region), 2 FROM (
        SELECT region, unnest(string_split(names, ',')) AS name
        FROM read_csv(getvariable('towns'), auto_detect = false, delim = '\t', skip = 2, buffer_size = 200000,
            max_line_size = 100000, columns = {region: TEXT, names: TEXT}))
) JOIN countries USING (region) QUALIFY row_number() OVER (PARTITION BY name ORDER BY rank, region) = 1;
