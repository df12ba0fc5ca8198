import { fileURLToPath } from 'node:url';

const fontFile = (name: string): string => fileURLToPath(import.meta.resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`));

/** Shipped with the package, so that figures do not depend on the machine's fonts. DejaVu has Γ, Δ, − and ∞. */
export const FONT_FILES = { regular: fontFile('DejaVuSans'), bold: fontFile('DejaVuSans-Bold') };
