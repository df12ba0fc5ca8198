// Binary files that cannot be read as they are, with what to do about each.
import { InputError } from '../../model/errors.js';
import type { Format } from '../options.js';

interface BinaryFormat {
  readonly kind: string;
  readonly extensions?: string;
  /** Of the first bytes, each as one character. None can begin a header. */
  readonly signature: RegExp;
  readonly remedy: string;
  /** For one that is read when it is named. */
  readonly format?: Format;
}

const fromR = (frame: string): string => `In R: write.csv(${frame}, "log.csv", row.names = FALSE).`;
const fromPandas = (reader: string): string => `In Python: pandas.${reader}(FILE).to_csv("log.csv", index=False).`;
const SAVE_AS = 'Open it in a spreadsheet, and save it as .xlsx or CSV.';

/* oxlint-disable no-control-regex -- signatures are binary */
const BINARY_FORMATS: readonly BinaryFormat[] = [
  {
    kind: 'an R workspace',
    extensions: 'rda rdata',
    signature: /^RD[XAB][23]\n[XAB]\n/,
    remedy: fromR('get(load(FILE)[1])'),
  },
  { kind: 'an R object', extensions: 'rds', signature: /^X\n\0\0\0/, remedy: fromR('readRDS(FILE)') },
  {
    kind: 'a SAS transport file',
    extensions: 'xpt xport',
    signature: /^HEADER RECORD\*{7}LIB/,
    remedy: fromR('haven::read_xpt(FILE)'),
  },
  {
    kind: 'a SAS data set',
    extensions: 'sas7bdat',
    signature: /^\0{12}\xc2\xea\x81\x60/,
    remedy: fromR('haven::read_sas(FILE)'),
  },
  {
    kind: 'a Stata data set',
    extensions: 'dta',
    signature: /^(<stata_dta>|[n-s][\x01\x02]\x01)/,
    remedy: 'In Stata: export delimited log.csv.',
  },
  {
    kind: 'an SPSS data set',
    extensions: 'sav zsav por',
    signature: /^\$FL[23]@/,
    remedy: fromR('haven::read_spss(FILE)'),
  },
  {
    kind: 'an Arrow or Feather table',
    extensions: 'feather arrow ipc',
    signature: /^(ARROW1|FEA1)\0/,
    remedy: fromPandas('read_feather'),
  },
  {
    kind: 'a Python pickle',
    extensions: 'pkl pickle',
    signature: /^\x80[\x02-\x05]/,
    remedy: fromPandas('read_pickle'),
  },
  { kind: 'an HDF5 file', extensions: 'h5 hdf5', signature: /^\x89HDF/, remedy: fromPandas('read_hdf') },
  {
    kind: 'a NumPy file',
    extensions: 'npy npz',
    signature: /^\x93NUMPY/,
    remedy: 'Put its arrays in a pandas DataFrame, and save that with to_csv.',
  },
  {
    kind: 'a MATLAB file',
    extensions: 'mat',
    signature: /^MATLAB \d\.\d MAT-file/,
    remedy: 'In MATLAB: writetable(T, "log.csv").',
  },
  {
    kind: 'an SQLite database',
    extensions: 'sqlite sqlite3',
    signature: /^SQLite format 3\0/,
    remedy: `Export a table: sqlite3 -header -csv FILE "select * from NAME" > log.csv.`,
  },
  {
    kind: 'an old or password-protected Excel workbook',
    extensions: 'xls',
    signature: /^\xd0\xcf\x11\xe0/,
    remedy: SAVE_AS,
  },
  {
    kind: 'a spreadsheet in a format other than xlsx',
    extensions: 'xlsb ods numbers',
    signature: /^PK\x03\x04[^]{26}mimetype/,
    remedy: SAVE_AS,
  },
  {
    kind: 'an archive',
    extensions: 'zip 7z rar tar tgz bz2 xz zst',
    signature: /^(BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a)/,
    remedy: 'Unpack it first. Only gzip is read as it is.',
  },
  {
    kind: 'a PDF',
    extensions: 'pdf',
    signature: /^%PDF-\d/,
    remedy: 'Export the table as CSV from the program that made it.',
  },
  {
    kind: 'an xlsx workbook or a zip archive',
    signature: /^PK\x03\x04/,
    format: 'xlsx',
    remedy: 'End its name with .xlsx (for a log, --format xlsx also works), or unpack it.',
  },
  {
    kind: 'a Parquet file',
    signature: /^PAR1\x15/,
    format: 'parquet',
    remedy: 'End its name with .parquet (for a log, --format parquet also works).',
  },
];
/** Text has NULs if it is UTF-16 or padded, but then no other such characters beside a run of them. */
const UNKNOWN_BINARY = /^(?=[^]*\0\0\0)[^]*[\x01-\x08\x0e-\x1a]/;
/* oxlint-enable no-control-regex */

/** The extension comes first, since it says more: a workspace may be packed, and many formats are zips. */
export function refuseByExtension(name: string): void {
  const extension = /\.(\w+)(\.gz)?$/i.exec(name)?.[1].toLowerCase() ?? '';
  refuse(
    name,
    BINARY_FORMATS.find(({ extensions }) => extensions?.split(' ').includes(extension)),
  );
}

export function refuseByContent(name: string, content: Uint8Array, readAs?: Format): void {
  const start = String.fromCharCode(...content.subarray(0, 64));
  const found = BINARY_FORMATS.find(({ signature }) => signature.test(start));
  if (!readAs || found?.format !== readAs) refuse(name, found);
  if (readAs || !UNKNOWN_BINARY.test(start)) return;
  throw new InputError(
    `${name}: this is a binary file of a kind that is not supported. Export it as CSV, Parquet or xlsx.`,
  );
}

function refuse(name: string, found?: BinaryFormat): void {
  if (!found) return;
  throw new InputError(
    `${name}: this is ${found.kind}${found.format ? '' : ', which is not supported'}. ${found.remedy}`,
  );
}
