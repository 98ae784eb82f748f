# The tools that real servers list, by whether they call them read-only.
- server: 'github/github-mcp-server at 64a49f34'
  profile: github
  read_only:
    actions_get actions_list find_duplicate get_code_quality_finding get_code_scanning_alert get_commit
    get_dependabot_alert get_discussion get_discussion_comments get_file_blame get_file_contents get_gist
    get_global_security_advisory get_job_logs get_label get_latest_release get_me get_notification_details
    get_release_by_tag get_repository_tree get_secret_scanning_alert get_tag get_team_members get_teams
    issue_dependency_read issue_read list_branches list_code_scanning_alerts list_commits list_dependabot_alerts
    list_discussion_categories list_discussions list_gists list_global_security_advisories list_issue_fields
    list_issue_types list_issues list_label list_notifications list_org_repository_security_advisories
    list_pull_requests list_releases list_repository_collaborators list_repository_security_advisories
    list_secret_scanning_alerts list_starred_repositories list_tags projects_get projects_list pull_request_read
    search_code search_commits search_issues search_orgs search_pull_requests search_repositories search_users ui_get
  others:
    actions_run_trigger add_comment_to_pending_review add_issue_comment add_issue_comment_reaction add_issue_reaction
    add_pull_request_review_comment add_pull_request_review_comment_reaction add_reply_to_pull_request_comment
    add_sub_issue assign_copilot_to_issue assign_copilot_to_issue_with_intent create_branch create_gist create_issue
    create_or_update_file create_pull_request create_pull_request_review create_repository delete_file
    delete_pending_pull_request_review delete_repository discussion_comment_write dismiss_notification fork_repository
    issue_dependency_write issue_write label_write manage_notification_subscription
    manage_repository_notification_subscription mark_all_notifications_read merge_pull_request projects_write
    pull_request_review_write push_files remove_sub_issue reprioritize_sub_issue request_copilot_review
    request_pull_request_reviewers resolve_review_thread set_issue_fields star_repository sub_issue_write
    submit_pending_pull_request_review unresolve_review_thread unstar_repository update_gist update_issue_assignees
    update_issue_body update_issue_labels update_issue_milestone update_issue_state update_issue_title
    update_issue_type update_pull_request update_pull_request_body update_pull_request_branch
    update_pull_request_draft_state update_pull_request_state update_pull_request_title
- server: '@modelcontextprotocol/server-github 0.6.2'
  profile: github
  others:
    create_or_update_file search_repositories create_repository get_file_contents push_files create_issue
    create_pull_request fork_repository create_branch list_commits list_issues update_issue add_issue_comment
    search_code search_issues search_users get_issue get_pull_request list_pull_requests create_pull_request_review
    merge_pull_request get_pull_request_files get_pull_request_status update_pull_request_branch
    get_pull_request_comments get_pull_request_reviews
- server: '@playwright/mcp on Playwright 1.67 alpha, with every capability'
  profile: playwright
  read_only:
    browser_get_config browser_console_messages browser_cookie_list browser_cookie_get browser_highlight
    browser_hide_highlight browser_annotate browser_find browser_network_requests browser_network_request
    browser_pdf_save browser_start_recording browser_stop_recording browser_route_list browser_take_screenshot
    browser_snapshot browser_generate_locator browser_storage_state browser_start_tracing browser_stop_tracing
    browser_verify_element_visible browser_verify_text_visible browser_verify_list_visible browser_verify_value
    browser_start_video browser_stop_video browser_video_chapter browser_video_show_actions browser_video_hide_actions
    browser_wait_for browser_localstorage_list browser_localstorage_get browser_sessionstorage_list
    browser_sessionstorage_get
  others:
    browser_close browser_resize browser_cookie_set browser_cookie_delete browser_cookie_clear browser_resume
    browser_handle_dialog browser_emulate_media browser_evaluate browser_file_upload browser_drop browser_fill_form
    browser_press_key browser_type browser_mouse_move_xy browser_mouse_click_xy browser_mouse_drag_xy
    browser_mouse_down browser_mouse_up browser_mouse_wheel browser_navigate browser_navigate_back
    browser_network_state_set browser_route browser_unroute browser_run_code_unsafe browser_click browser_drag
    browser_hover browser_select_option browser_set_storage_state browser_tabs browser_localstorage_set
    browser_localstorage_delete browser_localstorage_clear browser_sessionstorage_set browser_sessionstorage_delete
    browser_sessionstorage_clear
- server: 'mcp-server-git 2026.10.19'
  profile: git
  read_only: git_status git_diff_unstaged git_diff_staged git_diff git_log git_show git_branch
  others: git_commit git_add git_reset git_create_branch git_checkout
- server: 'mcp-server-fetch 2026.10.24'
  profile: fetch
  read_only: fetch
- server: 'mcp-server-time 2026.10.19'
  profile: time
  read_only: get_current_time convert_time
- server: '@modelcontextprotocol/server-sequential-thinking 2026.8.31'
  profile: thinking
  read_only: sequentialthinking
- server: '@modelcontextprotocol/server-filesystem 2026.8.31'
  profile: filesystem
  read_only:
    read_file read_text_file read_media_file read_multiple_files list_directory list_directory_with_sizes
    directory_tree search_files get_file_info list_allowed_directories
  others: write_file edit_file create_directory move_file
- server: '@modelcontextprotocol/server-memory 2026.8.31'
  profile: memory
  read_only: read_graph search_nodes open_nodes
  others: create_entities create_relations add_observations delete_entities delete_observations delete_relations
- server: '@modelcontextprotocol/server-everything 2026.8.31'
  profile: everything
  read_only:
    echo get-annotated-message get-env get-resource-links get-resource-reference get-structured-content get-sum
    get-tiny-image trigger-long-running-operation
  others: gzip-file-as-resource toggle-simulated-logging toggle-subscriber-updates simulate-research-query
