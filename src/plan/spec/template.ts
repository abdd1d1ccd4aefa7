export const SPEC_TEMPLATE = `<!--
  Fill this in, then run "Throughline: Plan Project from Spec".
  You see the issues before anything is created.

  Each feature becomes one issue, as written. To have the model work the issues
  out instead, delete the features and describe what you want in any form.
  Write freely: bare & and <, Markdown, code and tags of your own are fine.
-->
<project_specification>
  <project_name>Reading list</project_name>

  <!-- What it is and who it is for. -->
  <overview>
    A small web app that keeps track of the books I want to read.
  </overview>

  <technology_stack>
    Node.js, Express, SQLite
  </technology_stack>

  <!-- What has to be in place before work starts. -->
  <prerequisites>
    Node.js 20 or later
  </prerequisites>

  <features>
    <!-- Keep a feature small enough for one pull request. Only its title is needed. -->
    <feature>
      <title>Add a book</title>
      <description>
        The home page has a form that takes a title and an author, and lists the books added so far.
      </description>
      <!-- 1 urgent, 2 high, 3 medium, 4 low -->
      <priority>1</priority>
      <!-- This becomes a label. -->
      <category>books</category>
      <test_steps>
        1. Add a book through the form
        2. Reload the page, and see it in the list
      </test_steps>
    </feature>

    <feature>
      <title>Mark a book as read</title>
      <description>
        Each book has a checkbox. Books that are read move to the end of the list.
      </description>
      <priority>2</priority>
      <category>books</category>
      <!-- The titles of features that must be done first, one on each line. -->
      <depends_on>Add a book</depends_on>
      <test_steps>
        1. Add two books, and tick the first
        2. See it below the second
      </test_steps>
      <acceptance_criteria>
        - [ ] The checkbox works by keyboard
      </acceptance_criteria>
    </feature>
  </features>
</project_specification>
`;
