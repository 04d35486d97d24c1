// Colours SQL text.

import { h } from './dom.js';
import { tokens } from './sql.js';

/** Longer text stays plain, so that typing in it stays quick. */
const maxLength = 20_000;

const keywords = new Set(`ALL ALTER ANALYZE AND AS ASC BETWEEN BY CASE CAST CREATE CROSS DATABASE DATE DESC DESCRIBE DISTINCT DROP ELSE END EXCEPT
  EXISTS EXPLAIN FALSE FROM FULL FUNCTION GROUP HAVING IF IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT NOT NULL OFFSET ON
  OR ORDER OUTER OVER OVERWRITE PARTITION RESET RIGHT SELECT SET SHOW TABLE TEMPORARY THEN TIMESTAMP TRUE UNION USE USING VALUES VIEW WHEN WHERE
  WITH`.split(/\s+/));

/** @param {string} text */
export function highlight(text) {
  if (text.length > maxLength) return [text];
  return [...tokens(text)].map((token) => {
    const kind = token.kind === 'word' && keywords.has(token.text.toUpperCase()) ? 'keyword' : token.kind;
    return ['keyword', 'string', 'number', 'comment'].includes(kind) ? h('span', { class: `sql-${kind}` }, token.text) : token.text;
  });
}
