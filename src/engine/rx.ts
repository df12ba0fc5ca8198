// The build replaces this module with a bundle, since RxJS's own 220 take a third of the time to import the library.
// Streams from any other copy, such as a user's, work with these.
export * from 'rxjs';
