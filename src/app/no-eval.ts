// Import this first. Zod tries `new Function` as each schema is made, which the page's policy forbids and reports.
import * as z from 'zod';

z.config({ jitless: true });
