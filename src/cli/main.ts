#!/usr/bin/env node
// The build replaces this file with a bundle of the program.
import './program.js';
