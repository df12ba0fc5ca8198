/** Every piece of text that an SVG shows. */
export const textsOf = (svg) =>
  [...svg.matchAll(/<(?:text|tspan)[^>]*>([^<]+)</g)].map(([, text]) =>
    text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
  );

export const countMarks = (svg, type) => svg.split(`class="mark-${type} role-mark`).length - 1;
