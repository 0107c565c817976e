-- The runs that a HistoryQuery selects, oldest first.
WITH kind AS (
    SELECT * FROM runs WHERE provoked = :provoked AND (:variant IS NULL OR variant = :variant)
), own AS (
    SELECT * FROM kind WHERE :branch IS NULL OR branch = :branch
), trunk AS (
    SELECT * FROM kind
    WHERE :with_trunk AND :branch IS NOT NULL AND branch IS NOT :branch AND (
        branch IS NULL OR (
            branch IN ('main', 'master', 'trunk', 'develop')
            AND (position, id) < (
                SELECT position, id FROM (SELECT position, id FROM own UNION ALL SELECT 9e18, 0)
                ORDER BY position, id LIMIT 1
            )
        )
    )
), chosen AS (
    SELECT * FROM own
    UNION ALL SELECT * FROM trunk
    UNION ALL SELECT * FROM kind
    WHERE :with_trunk AND NOT EXISTS (SELECT 1 FROM own) AND NOT EXISTS (SELECT 1 FROM trunk)
)
SELECT id, source, commit_id, branch, variant, code, time, seed, exit_code, duration_ms, parsed,
    problem
FROM (
    SELECT *, row_number() OVER (PARTITION BY variant ORDER BY position DESC, id DESC) AS age
    FROM chosen
)
WHERE age <= :window
ORDER BY position, id;
